// Messages about faults in the program under test.
#ifndef CPU_RUNNER_REPORT_H
#define CPU_RUNNER_REPORT_H

#include <string>

namespace cpu_runner {

/// Prints an error and ends the program with status 1, as the sanitizers do.
[[noreturn, gnu::format(printf, 1, 2)]] void fail(const char *Format, ...);

/// Returns "file:line:column" for the call that returns to \p ReturnAddress.
std::string sourceLocation(void *ReturnAddress);

/// Returns "thread (x,y,z) of block (x,y,z)" for the running block.
std::string threadName(unsigned LinearIndex);

} // namespace cpu_runner

#endif
