<!-- Balls that are grown from a few random voxels, among specks. -->
<kiln>
  <noise-hurl pct-random="0.1" seed="2"/>
  <gaussian-blur std-dev="0.8" std-dev-z="0.8"/>
  <dilate size="19x19x19" shape="ball"/>
  <noise-hurl pct-random="0.008" seed="1"/>
  <crop width="160" height="120" depth="24"/>
  <color format="Y float"/>
</kiln>
