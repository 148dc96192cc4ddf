# For a CMake project, on a runner that has the CUDA toolkit and regtrim. It needs no GPU.
registers:
  stage: test
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    REGTRIM_CACHE_DIR: $CI_PROJECT_DIR/build/regtrim-cache
  cache:
    key: regtrim
    paths: [build/regtrim-cache]
    when: always
  script:
    - cmake -S . -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    - regtrim check -p build --suggest --output gitlab=code-quality.json --output patch=regtrim.patch
  artifacts:
    when: always
    paths: [regtrim.patch]
    reports:
      codequality: code-quality.json
