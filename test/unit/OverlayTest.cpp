// Each layout of an overlay shows the edits by every spelling, and leaves the
// files on disk alone.
#include "regtrim/Support/Overlay.h"

#include "regtrim/Support/Files.h"

#include <filesystem>
#include <gmock/gmock.h>

using namespace llvm;
namespace fs = std::filesystem;

namespace regtrim {
namespace {

using Layout = Overlay::Layout;
using Kind = FileContent::Kind;

struct OverlayTest : testing::TestWithParam<Layout> {
  OverlayTest() {
    fs::create_directories(Top + "/src/deep");
    cantFail(replaceFile(Top + "/src/edited.h", "old"));
    cantFail(replaceFile(Top + "/src/kept.h", "kept"));
    cantFail(replaceFile(Top + "/src/unread.h", "unread"));
    fs::create_symlink(Top + "/src/deep", Top + "/absolute");
    fs::create_symlink("src", Top + "/relative");
    fs::create_symlink("relative/edited.h", Top + "/alias.h");
  }

  static std::string textOf(const std::string &Path) {
    return expectedToOptional(readFile(Path)).value_or("(absent)");
  }

  const ScratchDirectory Scratch = cantFail(ScratchDirectory::create());
  const std::string Top = realPath(Scratch.path(""));
};

TEST_P(OverlayTest, ShowsAnEditByEverySpelling) {
  Overlay Tree(Top + "/overlay", asFileEdits({{Top + "/src/edited.h", "new"}}),
               GetParam());
  const std::string Spellings[] = {Top + "/relative/edited.h", Top + "/alias.h",
                                   Top + "/absolute/../edited.h"};
  for (const std::string &Each : Spellings)
    Tree.addFile(Each);
  EXPECT_TRUE(Tree.addFile(Top + "/relative/kept.h"));
  EXPECT_FALSE(Tree.addFile(Top + "/src/kept.h"));
  // The second write finds the links of the first.
  cantFail(Tree.write());
  cantFail(Tree.write());

  for (const std::string &Each : Spellings) {
    EXPECT_EQ(textOf(Tree.inside(Each)), "new") << Each;
    EXPECT_EQ(textOf(Each), "old") << Each;
  }
  const std::string Kept = Tree.inside(Top + "/relative/kept.h");
  EXPECT_EQ(textOf(Kept), "kept");
  EXPECT_EQ(Tree.holds(realPath(Kept)),
            GetParam() == Layout::AllFilesWithCopies);
  EXPECT_EQ(textOf(Tree.inside(Top + "/src/unread.h")),
            GetParam() == Layout::AddedFiles ? "(absent)" : "unread");
  EXPECT_EQ(Tree.outside("in " + Kept), "in " + Top + "/relative/kept.h");
}

TEST_P(OverlayTest, RemovesAndRelinksOnlyItsOwnFiles) {
  Overlay Tree(Top + "/overlay",
               {{Top + "/src/kept.h", {.Is = Kind::Absent}},
                {Top + "/src/edited.h", {Kind::Link, Top + "/src/added.h"}},
                {Top + "/src/added.h", {Kind::File, "added"}}},
               GetParam());
  Tree.addFile(Top + "/src/kept.h");
  cantFail(Tree.write());
  EXPECT_EQ(textOf(Tree.inside(Top + "/src/kept.h")), "(absent)");
  EXPECT_EQ(textOf(Tree.inside(Top + "/src/edited.h")), "added");
  EXPECT_EQ(textOf(Top + "/src/kept.h"), "kept");
  EXPECT_EQ(textOf(Top + "/src/edited.h"), "old");
  EXPECT_EQ(textOf(Top + "/src/added.h"), "(absent)");
}

INSTANTIATE_TEST_SUITE_P(Layouts, OverlayTest,
                         testing::Values(Layout::AddedFiles, Layout::AllFiles,
                                         Layout::AllFilesWithCopies));

} // namespace
} // namespace regtrim
