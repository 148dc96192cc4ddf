// Clang's CUDA wrapper includes this header, which a toolkit without cuRAND
// lacks. Nothing that the wrapper does depends on its contents.
