<!-- Brings out vessels a few millimetres wide: a difference of Gaussians, projected along z.
     Run phantom.py first, or name a scan of your own by setting input.path. -->
<kiln>
  <window low="0"/>
  <project axis="z" mode="max"/>
  <subtract>
    <gaussian-blur id="coarse" units="physical" std-dev="3" std-dev-z="3"/>
    <clone ref="input"/>
  </subtract>
  <gaussian-blur id="fine" units="physical" std-dev="0.8" std-dev-z="0.8"/>
  <load id="input" path="phantom.nrrd"/>
</kiln>
