<kiln>
  <vignette radius="1.6"/>
  <add>
    <gaussian-blur id="halo" std-dev="8"/>
    <gamma value="3"/>
    <clone ref="warm"/>
  </add>
  <color-temperature id="warm" intended-temperature="9000"/>
  <load id="input" path="scene.png"/>
</kiln>
