<kiln>
  <place id="stamp" anchor="top-left" margin="12">
    <contour-fill color="white" d="M20 4 L29 34 L4 15 H36 L11 34 Z"/>
    <rectangle x="0" y="0" width="40" height="40" color="#d23a2e"/>
  </place>
  <vignette radius="1.6"/>
  <add>
    <gaussian-blur id="halo" std-dev="8"/>
    <gamma value="3"/>
    <clone ref="warm"/>
  </add>
  <color-temperature id="warm" intended-temperature="9000"/>
  <load id="input" path="scene.png"/>
</kiln>
