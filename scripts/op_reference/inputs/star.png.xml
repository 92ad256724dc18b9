<kiln>
  <crop width="160" height="120"/>
  <contour-fill color="#ffc400" d="M98 16 L110 48 L144 50 L117 71 L126 104 L98 85 L70 104 L79 71 L52 50 L86 48 Z"/>
</kiln>
