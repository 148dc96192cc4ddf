// What running some code may do, as every pass and the index of kernels see it.
#pragma once

namespace regtrim {

/// What a function or anything that it calls may do, in this build or another.
/// Code that cannot be read may do anything.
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
  /// Reaches memory that no pointer was passed for.
  bool UsesGlobals = false;
  /// Reads what differs between the threads of a block, such as threadIdx.
  bool ReadsThread = false;
  /// Reads what differs between launches or blocks, such as blockIdx.
  bool ReadsLaunch = false;
  /// Reads what changes by itself, such as a clock.
  bool ReadsClock = false;
  /// Runs an instruction or a library function that is on no reviewed list.
  bool RunsUnlisted = false;
  /// Casts `const` away, or makes a pointer from a number or from bytes.
  bool ForgesPointers = false;

  Effects &operator|=(const Effects &Other);
};

} // namespace regtrim
