#include "regtrim/Support/Process.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Parallel.h"
#include "llvm/Support/FileSystem.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace regtrim;
using testing::HasSubstr;

TEST(Process, RunsEachChildInItsOwnDirectory) {
  const ScratchDirectory Scratch = cantFail(ScratchDirectory::create());
  const std::string Before = realPath(".");
  forEachInParallel(4, 8, [&](size_t Index) {
    const std::string Place = Scratch.path("a $b " + std::to_string(Index));
    ASSERT_FALSE(sys::fs::create_directory(Place));
    EXPECT_EQ(cantFail(runProcess({"/bin/pwd"}, Place)).Output,
              realPath(Place) + "\n");
  });
  EXPECT_EQ(realPath("."), Before);
}

TEST(Process, PassesArgumentsAsTheyAre) {
  EXPECT_EQ(
      cantFail(runProcess({"printf", "[%s]", "", "$HOME *", "'"}, "/")).Output,
      "[][$HOME *][']");
}

TEST(Process, TellsAnUnsuccessfulExitFromNotRunning) {
  const ProcessResult Result =
      cantFail(runProcess({"/bin/sh", "-c", "echo no >&2; exit 3"}));
  EXPECT_FALSE(Result.Succeeded);
  EXPECT_EQ(Result.Messages, "no\n");
  for (const StringRef Directory : {"", "/"}) {
    EXPECT_THAT(toString(runProcess({"/no/tool"}, Directory).takeError()),
                HasSubstr("cannot run '/no/tool'"));
    EXPECT_THAT(
        toString(
            runProcess({"/bin/sh", "-c", "kill -9 $$"}, Directory).takeError()),
        HasSubstr("Killed"));
  }
  EXPECT_THAT(toString(runProcess({"/bin/pwd"}, "/no/place").takeError()),
              HasSubstr("in '/no/place': there is no such directory"));
}

TEST(Process, RemovesTheChildsTemporaryFiles) {
  const std::string Made = cantFail(runProcess({"mktemp"})).Output;
  ASSERT_THAT(Made, HasSubstr("regtrim-run-"));
  EXPECT_FALSE(sys::fs::exists(StringRef(Made).trim()));
}
