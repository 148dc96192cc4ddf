#include "regtrim/Core/Config.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace regtrim;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

constexpr StringRef Passes[] = {"bounds", "split", "collapse-index"};
constexpr StringRef Sample = R"(version: 1
# Every key.
architectures: [sm_80, sm_90a]
passes:
  - bounds
  - split   # A comment.
min-cuda: 12.10
exclude: third_party
kernels:
  "*": {block-size: 256, min-blocks: 2}
  ns::flux*:
    max-regs: 40
    block-size: 128)";

Expected<Config> parse(StringRef Text) {
  return parseConfig(Text, "/p/.regtrim.yaml", Passes);
}

TEST(Config, ReadsEveryKeyHoweverTheFileIsSaved) {
  for (const std::string &Text :
       {Sample.str(), "\xEF\xBB\xBF" + Sample.str(),
        join(split(Sample, '\n'), "\r\n") + "\r\n",
        "---\n" + Sample.str() + "\n\t\n\t# Caf\xE9.\n...\n"}) {
    auto Read = parse(Text);
    ASSERT_TRUE(!!Read) << toString(Read.takeError());
    EXPECT_THAT(Read->Architectures, ElementsAre("sm_80", "sm_90a"));
    EXPECT_THAT(Read->Passes, ElementsAre("bounds", "split"));
    EXPECT_THAT(Read->Excluded, ElementsAre("third_party"));
    EXPECT_EQ(Read->OldestCuda, 1210);
    EXPECT_EQ(Read->settingsFor({"flux", "ns::flux"}),
              (KernelSettings{40, 2, 128}));
    EXPECT_EQ(Read->settingsFor({"flux"}), (KernelSettings{{}, 2, 256}));
  }
}

TEST(Config, AnEmptyFileSetsNothing) {
  for (const StringRef Text : {"", "\xEF\xBB\xBF", "# Nothing yet.", "---\n",
                               "exclude:\nkernels:\narchitectures: ~"}) {
    auto Read = parse(Text);
    ASSERT_TRUE(!!Read) << toString(Read.takeError());
    EXPECT_TRUE(Read->Architectures.empty() && !Read->OldestCuda);
    EXPECT_FALSE(Read->excludes("/p/a.cu"));
    EXPECT_EQ(Read->settingsFor({"k"}), KernelSettings());
  }
}

TEST(Config, NamesTheLineAndTheMistake) {
  const std::pair<StringRef, StringRef> Cases[] = {
      {"\narchitecture: [sm_90]",
       "2: unknown key 'architecture': did you mean 'architectures'?"},
      {"arch: sm_90", "1: unknown key 'arch': did you mean 'architectures'?"},
      {"colour: red", "1: unknown key 'colour': expected one of version, "},
      {"kernels:\r\n  k:\r\n    max_regs: 40",
       "3: unknown key 'max_regs': did you mean 'max-regs'?"},
      {"max-regs: 40", "1: unknown key 'max-regs': it belongs under a kernel"},
      {"passes:\n- bounds\n- spilt",
       "3: unknown pass 'spilt': did you mean 'split'?"},
      {"new-key: 1\nversion: 2", "2: version 2 needs a later regtrim"},
      {"version: one", "1: 'version' takes 1, not 'one'"},
      {"kernels: {k: {max-regs: 256}}",
       "1: 'max-regs' takes a whole number from 16 to 255, not '256'"},
      {"kernels: {k: {min-blocks: 1.5}}", "1: 'min-blocks' takes a whole"},
      {"kernels: {k: {block-size: [16, 16]}}", "1: 'block-size' takes a whole"},
      {"kernels:\n  k: 40", "2: the kernel 'k' takes settings"},
      {"kernels:\n- name: k", "1: 'kernels' takes lines such as"},
      {"kernels:\n  'k[': {max-regs: 40}", "2: 'k[': invalid glob"},
      {"min-cuda: 12,4", "1: 'min-cuda' takes a version such as 12.4"},
      {"min-cuda:", "1: 'min-cuda' takes a version such as 12.4, not nothing"},
      {"architectures: [90]", "1: an architecture is written like sm_90"},
      {"exclude: a, b", "1: 'exclude' takes a list"},
      {"exclude:\n  -a\n  -b", "1: 'exclude' takes a list"},
      {"exclude: [/usr]", "1: '/usr' must be relative"},
      {"exclude: ['*.{cu,h}']", "1: '*.{cu,h}': a glob has"},
      {"exclude:\n- *.cu", "2: a glob that starts with * needs quotes"},
      {"exclude: [*.cu]", "1: a glob that starts with * needs quotes"},
      {"exclude:\n- a\n- !b", "3: tags are not read"},
      {"passes: []", "1: 'passes' is empty"},
      {"passes: [split, split]", "1: 'split' is listed twice"},
      {"exclude: a\n\nexclude: b", "3: 'exclude' is already set on line 1"},
      {"kernels:\n\tk: {max-regs: 40}", "2: YAML is indented with spaces"},
      {"exclude: a\npasses: caf\xE9", "2: this is not UTF-8"},
      {StringRef("\xFF\xFEv\0", 4), "1: this is not UTF-8"},
      {"exclude: a\n---\nexclude: b", "3: a second document"},
      {"exclude: [a\npasses: split", "2: not valid YAML"},
      {"  exclude: a\npasses: split", "2: "},
      {"min-cuda=12.4", "1: the file takes 'key: value' lines"}};
  for (const auto &[Text, Message] : Cases)
    EXPECT_THAT(toString(parse(Text).takeError()),
                testing::StartsWith("/p/.regtrim.yaml:" + Message.str()))
        << Text.str();
}

TEST(Config, ExcludesAsGitIgnores) {
  const Config Read = cantFail(
      parse("exclude: [vendor/, ./old.cu, '*.gen.cu', 'src/*/slow.cu', "
            "'lib/**/x?.cu', 'docs/**', ../common]"));
  for (const StringRef Path :
       {"/p/vendor/a.cu", "/p/a/vendor/b/c.cu", "/p/old.cu", "/p/a/b.gen.cu",
        "/p/src/a/slow.cu", "/p/lib/x1.cu", "/p/lib/a/b/x2.cu", "/p/docs/a/b",
        "/common/a.cu", "/p/src/../old.cu"})
    EXPECT_TRUE(Read.excludes(Path)) << Path.str();
  for (const StringRef Path :
       {"/p", "/p/vendors/a.cu", "/p/a/old.cu", "/p/src/a/b/slow.cu",
        "/p/lib/x.cu", "/q/vendor/a.cu", "/pq/a.gen.cu"})
    EXPECT_FALSE(Read.excludes(Path)) << Path.str();
}

TEST(Config, TheNearestFileAboveIsFoundAndLinksAreFollowed) {
  const ScratchDirectory Scratch = cantFail(ScratchDirectory::create());
  for (const StringRef Each : {"[p]/src/deep", "[p]/inner", "elsewhere"})
    ASSERT_FALSE(sys::fs::create_directories(Scratch.path(Each)));
  ASSERT_FALSE(sys::fs::create_link("../elsewhere", Scratch.path("[p]/ext")));
  cantFail(replaceFile(Scratch.path("[p]/.regtrim.yaml"), "exclude: ext"));
  cantFail(replaceFile(Scratch.path("[p]/inner/.regtrim.yaml"), "pases: x"));

  for (const StringRef Each : {"[p]", "[p]/src/deep/a.cu", "[p]/inner/.."}) {
    const Config Found = cantFail(findConfig(Scratch.path(Each)));
    EXPECT_EQ(Found.File, realPath(Scratch.path("[p]/.regtrim.yaml")));
    EXPECT_TRUE(Found.excludes(Scratch.path("elsewhere/a.cuh")));
    EXPECT_FALSE(Found.excludes(Scratch.path("[p]/src/a.cu")));
  }
  EXPECT_THAT(toString(findConfig(Scratch.path("[p]/inner")).takeError()),
              HasSubstr("inner/.regtrim.yaml:1: unknown key 'pases'"));
  EXPECT_EQ(cantFail(findConfig(Scratch.path("elsewhere"))).File, "");
}

} // namespace
