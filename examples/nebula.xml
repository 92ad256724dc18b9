<?xml version="1.0" encoding="UTF-8"?>
<!-- A nebula made of noise and blurs alone. Each chain reads from the bottom up. -->
<kiln>
  <crop width="1280" height="640"/>

  <!-- Stars: sparse noise, blurred a little, is the mask of a flat colour. -->
  <over>
    <opacity>
      <levels in-high="0.04"/>
      <gaussian-blur std-dev="1.3"/>
      <noise-hurl pct-random="0.006" seed="5"/>
      <clone ref="night"/>
    </opacity>
    <color value="#fff1dc"/>
  </over>
  <over>
    <opacity>
      <levels in-high="0.45"/>
      <gaussian-blur std-dev="0.55"/>
      <noise-hurl pct-random="0.25" seed="4"/>
      <clone ref="night"/>
    </opacity>
    <color value="#cfe0ff"/>
  </over>

  <!-- Gas: a colour, masked by the clouds. Each repeat of a mask draws it in to where they are densest. -->
  <over>
    <opacity><clone ref="warm"/></opacity>
    <opacity><clone ref="warm"/></opacity>
    <opacity><clone ref="warm"/></opacity>
    <opacity><clone ref="warm"/></opacity>
    <over>
      <opacity><clone ref="warm"/></opacity>
      <opacity><clone ref="warm"/></opacity>
      <opacity><clone ref="warm"/></opacity>
      <opacity><clone ref="warm"/></opacity>
      <color value="rgb(2, 1.1, 0.55)"/>
    </over>
    <color value="rgb(0.6, 0.01, 0.22)"/>
  </over>
  <over>
    <opacity><clone ref="cool"/></opacity>
    <opacity><clone ref="cool"/></opacity>
    <opacity><clone ref="cool"/></opacity>
    <opacity><clone ref="cool"/></opacity>
    <color value="rgb(0, 0.1, 0.3)"/>
  </over>
  <color value="#04040f"/>

  <!-- Clouds: the same noise at four scales, with the finer ones fainter. -->
  <invert-linear id="cool"/>
  <levels id="warm" in-low="0.3075" in-high="0.3141"/>
  <over><opacity value="0.004"/><gaussian-blur std-dev="1.5" abyss-policy="loop"/><clone ref="noise"/></over>
  <over><opacity value="0.025"/><gaussian-blur std-dev="5" abyss-policy="loop"/><clone ref="noise"/></over>
  <over><opacity value="0.15"/><gaussian-blur std-dev="18" abyss-policy="loop"/><clone ref="noise"/></over>
  <gaussian-blur std-dev="70" abyss-policy="loop"/>
  <saturation id="noise" scale="0"/>
  <noise-hurl id="gas" pct-random="100" seed="1"/>
  <crop id="night" width="1280" height="640"/>
  <color value="black"/>
</kiln>
