#include "regtrim/Patch/Journal.h"
#include "regtrim/Patch/Apply.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/StringExtras.h"

#include <csignal>
#include <filesystem>
#include <gmock/gmock.h>
#include <sys/resource.h>

using namespace llvm;
using namespace regtrim;
using testing::ElementsAre;
using testing::HasSubstr;
namespace fs = std::filesystem;

namespace {

constexpr const char *Old = "one\nold \xE9\r\nthree\n";
constexpr const char *New = "one\nnew \xE9\r\nthree\n";

class Patch : public testing::Test {
protected:
  void SetUp() override {
    setenv("XDG_STATE_HOME", State.path("").c_str(), 1);
    fs::create_directory(Root + "/sub");
    for (const FileChange &Each : Changes)
      cantFail(replaceFile(Each.File, Old));
  }
  void TearDown() override { unsetenv("XDG_STATE_HOME"); }

  /// What a run leaves if it dies once the first file is written.
  void dieHalfWay() {
    cantFail(
        cantFail(Journal::begin(Journal::Kind::Patch, Changes)).write(0, New));
  }
  void save(size_t Index, const Twine &Text) {
    cantFail(replaceFile(Changes[Index].File, Text.str()));
  }
  std::string text(size_t Index) {
    return cantFail(readFile(Changes[Index].File));
  }
  static std::string recover() {
    return join(recoverPatches({Journal::stateDirectory()}).Messages, "");
  }
  std::vector<std::string> strays() const {
    std::vector<std::string> Names;
    for (const std::string &Top : {Root, State.path("")})
      for (const auto &Entry : fs::recursive_directory_iterator(Top))
        if (!Entry.is_directory() && Entry.path().extension() != ".cu")
          Names.push_back(Entry.path());
    return Names;
  }

  ScratchDirectory Scratch = cantFail(ScratchDirectory::create());
  ScratchDirectory State = cantFail(ScratchDirectory::create());
  const std::string Root = realPath(Scratch.path(""));
  std::vector<FileChange> Changes = {{Root + "/a.cu", Old, New},
                                     {Root + "/sub/b.cu", Old, New}};
};

TEST_F(Patch, KeepsTheModeAndWarnsOfHardLinks) {
  fs::permissions(Changes[0].File, fs::perms(0751));
  fs::create_hard_link(Changes[1].File, Root + "/twin.cu");
  EXPECT_THAT(hardLinkWarnings(Changes), ElementsAre(HasSubstr("b.cu")));
  cantFail(applyChanges(Changes));
  EXPECT_EQ(text(0) + text(1), std::string(New) + New);
  EXPECT_EQ(fs::status(Changes[0].File).permissions(), fs::perms(0751));
  EXPECT_EQ(cantFail(readFile(Root + "/twin.cu")), Old);
  EXPECT_THAT(strays(), ElementsAre());
}

TEST_F(Patch, WritesNothingIfAFileHasChanged) {
  save(1, "mine");
  EXPECT_THAT(toString(applyChanges(Changes)),
              HasSubstr("b.cu' changed while regtrim ran, so nothing was"));
  EXPECT_EQ(text(0) + text(1), std::string(Old) + "mine");
}

TEST_F(Patch, WritesNothingWithoutRoom) {
  Changes[1].After.assign(10'000, 'x');
  rlimit Usual = {};
  getrlimit(RLIMIT_FSIZE, &Usual);
  const rlimit Small = {4096, Usual.rlim_max};
  const auto Handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &Small);
  const std::string Message = toString(applyChanges(Changes));
  setrlimit(RLIMIT_FSIZE, &Usual);
  std::signal(SIGXFSZ, Handler);
  EXPECT_THAT(Message, HasSubstr("File too large, so nothing was written"));
  EXPECT_EQ(text(0) + text(1), std::string(Old) + Old);
  EXPECT_THAT(strays(), ElementsAre());
}

TEST_F(Patch, IsLeftToItsRunWhileThatLives) {
  const Journal Live = cantFail(Journal::begin(Journal::Kind::Patch, Changes));
  cantFail(Live.write(0, New));
  EXPECT_EQ(recover(), "");
  EXPECT_EQ(text(0), New);
}

TEST_F(Patch, IsUndoneAroundAnEditToAFileNotYetWritten) {
  dieHalfWay();
  save(1, Twine(Old) + "mine\n");
  EXPECT_THAT(recover(), HasSubstr("undone"));
  EXPECT_EQ(text(0) + text(1), std::string(Old) + Old + "mine\n");
  EXPECT_THAT(strays(), ElementsAre());
}

TEST_F(Patch, IsCompletedAroundAnEditToAPatchedFile) {
  dieHalfWay();
  save(0, Twine(New) + "mine\n");
  EXPECT_THAT(recover(), HasSubstr("completed"));
  EXPECT_EQ(text(0) + text(1), std::string(New) + "mine\n" + New);
  EXPECT_THAT(strays(), ElementsAre());
}

TEST_F(Patch, IsNotCompletedOnceTheUserHasTakenItOut) {
  dieHalfWay();
  save(0, Twine(Old) + "mine\n");
  EXPECT_EQ(recover(), "");
  EXPECT_EQ(text(1), Old);
  EXPECT_THAT(strays(), ElementsAre());
}

TEST_F(Patch, IsHandedOverIfItsOwnLinesWereEdited) {
  dieHalfWay();
  save(0, "one\nmine\nthree\n");
  EXPECT_THAT(recover(), HasSubstr("neither completed nor undone"));
  EXPECT_EQ(text(0) + text(1), std::string("one\nmine\nthree\n") + Old);
  ASSERT_THAT(strays(), ElementsAre(HasSubstr("regtrim-unfinished-")));
  EXPECT_THAT(cantFail(readFile(strays().front())), HasSubstr("+new"));
}

TEST_F(Patch, IsFoundBesideAnyOfItsFilesAfterAMove) {
  dieHalfWay();
  const std::string Moved = State.path("moved");
  fs::rename(Root, Moved);
  EXPECT_THAT(recoverPatches({Moved + "/sub/b.cu"}).Messages,
              ElementsAre(HasSubstr("undone")));
  EXPECT_EQ(cantFail(readFile(Moved + "/a.cu")), Old);
}

TEST_F(Patch, ACopiedJournalIsNotObeyed) {
  dieHalfWay();
  const std::string Copy = State.path("copy");
  fs::copy(Root, Copy,
           fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  EXPECT_THAT(recoverPatches({Copy}).Messages, ElementsAre());
  EXPECT_EQ(cantFail(readFile(Copy + "/a.cu")), New);
}

TEST_F(Patch, AJournalThatWasCutShortIsRemoved) {
  fs::resize_file(
      cantFail(Journal::begin(Journal::Kind::Patch, Changes)).path(), 20);
  EXPECT_EQ(recover(), "");
  recoverPatches({Changes[1].File, Journal::stateDirectory()});
  EXPECT_THAT(strays(), ElementsAre());
}

} // namespace
