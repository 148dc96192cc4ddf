// Shared by the runner's tests.
#ifndef CPU_RUNNER_TESTS_SUPPORT_H
#define CPU_RUNNER_TESTS_SUPPORT_H

#include <cstdio>
#include <cstdlib>
#include <sys/wait.h>
#include <unistd.h>

template <class T = int> T *zeros(size_t Count) {
  T *Buffer = nullptr;
  cudaMalloc(&Buffer, Count * sizeof(T));
  cudaMemset(Buffer, 0, Count * sizeof(T));
  return Buffer;
}

inline void print(const char *Label, const int *Values, int Count) {
  std::printf("%s:", Label);
  for (int I = 0; I < Count; ++I)
    std::printf(" %d", Values[I]);
  std::printf("\n");
}

/// A fault ends its process. Forking lets one build show many faults.
template <class Body> void inChild(const char *Label, Body Run) {
  std::fprintf(stderr, "case %s\n", Label);
  if (fork() == 0) {
    Run();
    std::exit(0);
  }
  int Status = 0;
  wait(&Status);
  std::fprintf(stderr, "%s\n", Status == 0 ? "passed" : "failed");
}

#endif
