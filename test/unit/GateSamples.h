// Reports as a compiler might have given them, for the tests of the gate.
#pragma once

#include "regtrim/Gate/Gate.h"
#include "regtrim/Toolchain/Occupancy.h"

namespace regtrim::samples {

struct Sketch {
  std::string Name;
  int Registers = 32;
  int Spills = 0, Stack = 0;
  std::string File = "/p/a.cu", Parameters = "(float*)", Arch = "sm_90";
  int Threads = 128; ///< 0 if unknown.
  unsigned Line = 3;
  KernelIdentity Identity = {};
};

inline KernelReport kernelOf(const Sketch &From) {
  KernelReport Kernel = {From.Name, From.Name + From.Parameters};
  Kernel.Where = {From.File, From.Line};
  Kernel.Arch = From.Arch;
  Kernel.Identity = From.Identity;
  if (From.Threads)
    Kernel.Block = {BlockSize::Source::Option, From.Threads, "stated"};
  const Resources Used = {.Registers = From.Registers,
                          .SpillStores = From.Spills,
                          .Stack = From.Stack};
  Kernel.Before =
      figuresOf(std::stoi(From.Arch.substr(3)), Used, {Kernel.Block});
  return Kernel;
}

inline Report reportOf(const std::vector<Sketch> &Kernels) {
  Report Result = {.Compiler = "nvcc 13.0.88"};
  for (const Sketch &Each : Kernels)
    Result.Kernels.push_back(kernelOf(Each));
  return Result;
}

inline GatePolicy policyOf(const std::vector<Sketch> &Kernels,
                           llvm::StringRef Settings = "") {
  return {baselineOf(reportOf(Kernels)), "/p/regtrim-baseline.json",
          llvm::cantFail(parseConfig(Settings, "/p/.regtrim.yaml"))};
}

} // namespace regtrim::samples
