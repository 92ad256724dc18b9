<kiln>
  <convert-format format="R'G'B' u8"/>
  <crop width="160" height="120"/>
  <radial-gradient start-x="50" start-y="40" end-x="165" end-y="80" start-color="#ffe0a0" end-color="#301860"/>
</kiln>
