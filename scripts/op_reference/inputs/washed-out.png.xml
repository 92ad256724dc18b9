<kiln>
  <color-overlay value="#b0b0b0a0" srgb="true"/>
  <load path="scene.png"/>
</kiln>
