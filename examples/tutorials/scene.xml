<!-- The picture that the tutorials work on: a lighthouse at dusk. Read it from the bottom up. -->
<kiln>
  <convert-format format="R'G'B' u8"/>
  <crop width="300" height="200"/>

  <!-- The boat. -->
  <contour-fill color="#fff8e8" d="M62 158 V120 L84 158 Z M59 158 V128 L44 158 Z"/>
  <contour-fill color="#7a2a22" d="M40 161 H88 L80 170 H48 Z"/>

  <!-- The lighthouse and its rock. -->
  <contour-fill color="#26303c" d="M166 172 L186 146 L204 136 H252 L276 148 L300 144 V186 L220 182 Z"/>
  <contour-fill color="#26303c" d="M213 60 H243 V65 H213 Z M216 46 L228 34 L240 46 Z"/>
  <contour-fill color="#fff3a8" d="M220 46 H236 V60 H220 Z"/>
  <contour-fill color="#d23a2e" d="M217 78 H239 L240 93 H216 Z M215 108 H241 L242 123 H214 Z"/>
  <contour-fill color="#f6f1e7" d="M218 64 H238 L243 138 H213 Z"/>

  <!-- The sea, with the sun's reflection. -->
  <contour-fill color="#ffe2a0" d="M98 137 h48 v2 h-48 Z M106 145 h34 v2 h-34 Z M110 154 h22 v2 h-22 Z M117 164 h12 v2 h-12 Z"/>
  <contour-fill color="#27608a" d="M0 132 H300 V200 H0 Z"/>

  <!-- The sky. -->
  <contour-fill color="#fff1c0" d="M100 118 a22 22 0 1 1 44 0 a22 22 0 1 1 -44 0"/>
  <linear-gradient id="sky" start-x="0" start-y="20" end-x="0" end-y="150" start-color="#35508f" end-color="#e8966a"/>
</kiln>
