// What running some code may do, as every pass and the index of kernels see it.
#pragma once

namespace regtrim {

/// What a function or anything that it calls may do, in this build or another.
struct Effects {
  bool Synchronises = false; ///< A barrier or a warp collective.
  bool Exits = false;        ///< May end the thread.
  bool Communicates = false; ///< An atomic or volatile access.
  bool Prints = false;       ///< printf, assert or the device heap.
  bool CallsUnknown = false; ///< Through a pointer, or into another unit.
  bool Recurses = false;
  bool UsesDynamicShared = false;
  bool UsesTextures = false; ///< Or surfaces.
  /// `setmaxnreg`, which counts on the registers that the kernel starts with.
  bool SetsRegisterCount = false;
  /// Stores to something other than its own local variables.
  bool WritesMemory = false;
  /// Reaches memory that no pointer was passed for.
  bool UsesGlobals = false;
  /// Reads what differs between the threads of a block, such as threadIdx.
  bool ReadsThread = false;
  /// Reads what differs between launches or blocks, such as blockIdx.
  bool ReadsLaunch = false;
  /// Reads what changes by itself, such as a clock.
  bool ReadsClock = false;
  /// May write through a pointer to const, or look at where one points.
  bool DefeatsConst = false;
  /// Asks whether it is being evaluated as a constant.
  bool TestsConstness = false;
  bool RunsAsm = false;

  /// What code that is on no reviewed list may do.
  static constexpr Effects unlisted() {
    return {.Synchronises = true,
            .Exits = true,
            .Communicates = true,
            .Prints = true,
            .WritesMemory = true,
            .UsesGlobals = true,
            .ReadsThread = true,
            .ReadsLaunch = true,
            .ReadsClock = true,
            .DefeatsConst = true,
            .TestsConstness = true};
  }
  /// The same for a call whose code is somewhere else.
  static constexpr Effects unknownCall() {
    Effects Does = unlisted();
    Does.CallsUnknown = true;
    return Does;
  }

  /// Whether it orders accesses to memory, or can tell when they happen.
  bool ordersMemory() const {
    return Synchronises || Communicates || Prints || ReadsClock;
  }

  Effects &operator|=(const Effects &Other) {
    Synchronises |= Other.Synchronises;
    Exits |= Other.Exits;
    Communicates |= Other.Communicates;
    Prints |= Other.Prints;
    CallsUnknown |= Other.CallsUnknown;
    Recurses |= Other.Recurses;
    UsesDynamicShared |= Other.UsesDynamicShared;
    UsesTextures |= Other.UsesTextures;
    SetsRegisterCount |= Other.SetsRegisterCount;
    WritesMemory |= Other.WritesMemory;
    UsesGlobals |= Other.UsesGlobals;
    ReadsThread |= Other.ReadsThread;
    ReadsLaunch |= Other.ReadsLaunch;
    ReadsClock |= Other.ReadsClock;
    DefeatsConst |= Other.DefeatsConst;
    TestsConstness |= Other.TestsConstness;
    RunsAsm |= Other.RunsAsm;
    return *this;
  }
};

} // namespace regtrim
