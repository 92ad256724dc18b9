<kiln>
  <crop width="16" height="16"/>
  <checkerboard format="R'G'B' u8"/>
</kiln>
