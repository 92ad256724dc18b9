<kiln>
  <convert-format format="R'G'B' u8"/>
  <crop width="160" height="120"/>
  <over><svg-load path="drawing.svg"/></over>
  <linear-gradient start-x="0" start-y="0" end-x="0" end-y="85" start-color="#2a6fd0" end-color="#f4d9b8"/>
</kiln>
