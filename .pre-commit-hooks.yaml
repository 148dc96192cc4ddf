- id: regtrim-check
  name: regtrim check
  description: Fails if a CUDA kernel loses occupancy or spills more than in the baseline.
  entry: regtrim check
  language: system
  files: (\.(cu|cuh|c|cc|cpp|cxx|h|hh|hpp|hxx|inc|inl)|\.regtrim\.yaml|regtrim-baseline\.json)$
  # A header or a launch affects kernels in other files.
  pass_filenames: false
