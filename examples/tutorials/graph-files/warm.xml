<kiln>
  <vignette radius="1.6"/>
  <color-temperature intended-temperature="9000"/>
  <load id="input" path="scene.png"/>
</kiln>
