<!-- Counts and measures touching nuclei in a fluorescence stack. Read it from the bottom up.
     Run draw_stack.py first, or name files of your own by setting input.path and psf.path. -->
<kiln>
  <measure id="table" path="nuclei.csv">
    <clone ref="signal"/>
  </measure>

  <watershed id="nuclei">
    <label id="markers" connectivity="3"/>
    <local-maxima id="peaks" size="9x9x3" above="1"/>
    <clone ref="depth"/>
    <input name="mask"><clone ref="mask"/></input>
  </watershed>
  <multiply value="-1"/>

  <gaussian-blur id="depth" units="physical" std-dev="0.6"/>
  <distance units="physical"/>

  <threshold id="mask" method="otsu"/>

  <top-hat id="signal" size="41x41x1"/>

  <gaussian-blur id="sharp" units="physical" std-dev="0.4"/>
  <deconvolve id="deconvolve" iterations="10">
    <load id="psf" path="psf.nrrd"/>
  </deconvolve>

  <load id="input" path="stack.nrrd"/>
</kiln>
