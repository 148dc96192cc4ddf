#include "Report.h"

#include "IndexVariables.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <sanitizer/asan_interface.h>
#include <sanitizer/common_interface_defs.h>

// Small programs seldom free their buffers, and that changes no result.
const char *__asan_default_options() {
  return "detect_leaks=0:allocator_may_return_null=1";
}

void cpu_runner::fail(const char *Format, ...) {
  std::fflush(stdout);
  std::fputs("cpu-runner: error: ", stderr);
  va_list Arguments;
  va_start(Arguments, Format);
  std::vfprintf(stderr, Format, Arguments);
  va_end(Arguments);
  std::fputc('\n', stderr);
  std::_Exit(EXIT_FAILURE);
}

std::string cpu_runner::sourceLocation(void *ReturnAddress) {
  char Text[4096];
  __sanitizer_symbolize_pc(ReturnAddress, "%L", Text, sizeof(Text));
  return Text;
}

std::string cpu_runner::threadName(unsigned LinearIndex) {
  const uint3 Index = cpu_runner::threadIndex(LinearIndex);
  char Text[128];
  std::snprintf(Text, sizeof(Text), "thread (%u,%u,%u) of block (%u,%u,%u)",
                Index.x, Index.y, Index.z, blockIdx.x, blockIdx.y, blockIdx.z);
  return Text;
}
