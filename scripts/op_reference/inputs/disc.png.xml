<kiln>
  <crop width="160" height="120"/>
  <contour-fill color="#2a6fd0" d="M22 60 a40 40 0 1 0 80 0 a40 40 0 1 0 -80 0"/>
</kiln>
