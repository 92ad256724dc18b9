<!-- Blurs a picture inside a polygon. Read it from the bottom up. -->
<kiln>
  <over>
    <opacity>
      <!-- The mask: white where the blur shows, on a black copy of the picture. -->
      <contour-fill color="white" d="M250 30 L440 150 L380 330 L150 300 L70 130 Z"/>
      <levels out-high="0"/>
      <clone ref="input"/>
    </opacity>
    <gaussian-blur std-dev="9"/>
    <clone ref="input"/>
  </over>

  <!-- This stands for a photo. For your own, put <load id="input" path="photo.jpg"/> in its place. -->
  <crop id="input" width="512" height="360"/>
  <contour-fill color="#f2b134" d="M30 180 a90 90 0 0 1 180 0 a90 90 0 0 1 -180 0"/>
  <contour-fill color="#c8372d" d="M0 360 L210 150 L290 240 L390 90 L512 280 V360 Z"/>
  <checkerboard x="12" y="12" color1="#1d4e6b" color2="#d7e8ef"/>
</kiln>
