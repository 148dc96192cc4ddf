#include "regtrim/Core/Effects.h"

namespace regtrim {

Effects &Effects::operator|=(const Effects &Other) {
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

} // namespace regtrim
