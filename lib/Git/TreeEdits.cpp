// Reads a revision with `git diff-index`, and a patch with `git apply`.

#include "regtrim/Git/Git.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <filesystem>

using namespace llvm;
namespace fs = std::filesystem;

namespace regtrim {

using Kind = FileContent::Kind;

/// Unlike `git diff`, `diff-index` never refreshes the index.
static Error addDifferences(const std::string &Tree, const std::string &Commit,
                            TreeEdits &Into) {
  auto Listing = askGit(Tree, {"diff-index", "--raw", "-z", "--no-renames",
                               "--ignore-submodules=none", Commit, "--"});
  if (!Listing)
    return Listing.takeError();
  const SmallVector<StringRef> Fields = fieldsOf(*Listing);
  for (size_t At = 0; At + 1 < Fields.size(); At += 2) {
    // :OLDMODE NEWMODE OLDID NEWID STATUS
    const auto Words = to_vector(split(Fields[At].drop_front(), ' '));
    const StringRef Mode = Words[0];
    const std::string Id = Words[2].str(),
                      Path = Tree + "/" + Fields[At + 1].str();
    if (Mode == "160000") {
      if (sys::fs::exists(Path + "/.git"))
        if (Error Failed = addDifferences(Path, Id, Into))
          return failure("in the submodule '{0}': {1}", displayPath(Path),
                         toString(std::move(Failed)));
      continue;
    }
    FileContent &Old = Into.Files[Path];
    if (Mode == "000000")
      continue;
    Old.Is = Mode == "120000" ? Kind::Link : Kind::File;
    if (Error Failed =
            askGit(Tree, {"cat-file", "blob", Id}).moveInto(Old.Text))
      return Failed;
    // It is listed if no more than its time has changed.
    if (Old.Is == Kind::File && !fs::is_symlink(Path) &&
        expectedToOptional(readFile(Path)) == Old.Text)
      Into.Files.erase(Path);
  }
  auto Others =
      askGit(Tree, {"ls-files", "--others", "--exclude-standard", "-z"});
  if (!Others)
    return Others.takeError();
  for (const StringRef Name : fieldsOf(*Others))
    Into.Untracked.insert(Tree + "/" + Name.str());
  return Error::success();
}

Expected<TreeEdits> editsOfRevision(const std::string &WorkTree,
                                    const std::string &Revision) {
  if (!sys::fs::exists(WorkTree + "/.git"))
    return failure("--base needs the sources to be in a git work tree");
  auto Commit = commitNamed(WorkTree, Revision);
  if (!Commit)
    return failure("--base: {0}", toString(Commit.takeError()));
  TreeEdits Edits = {WorkTree};
  if (Error Failed = addDifferences(WorkTree, *Commit, Edits))
    return failure("--base: {0}", toString(std::move(Failed)));
  return Edits;
}

/// Undoes what an editor or a mail program may have done to the whole patch.
static std::string asWritten(StringRef Patch) {
  Patch = withoutByteOrderMark(Patch);
  const bool IsConverted =
      any_of(split(Patch, '\n'),
             [](StringRef Line) {
               return Line.starts_with("--- ") && Line.ends_with("\r");
             }) &&
      !Patch.contains("@@\n");
  std::string Text =
      IsConverted ? join(split(Patch, "\r\n"), "\n") : Patch.str();
  return Text.ends_with("\n") ? Text : Text + "\n";
}

/// Applies the patch to copies of the files that it names.
static Expected<TreeEdits> applyToCopies(const std::string &Patch,
                                         const std::string &Root,
                                         ArrayRef<std::string> Flags) {
  auto Scratch = ScratchDirectory::create();
  if (!Scratch)
    return Scratch.takeError();
  const fs::path Copies = Scratch->path("files");
  fs::create_directory(Copies);
  if (Error Failed = replaceFile(Scratch->path("patch"), Patch))
    return Failed;
  auto Apply = [&](ArrayRef<std::string> More) {
    // With no repository, git takes the names as they are.
    std::vector<std::string> Words = {"--git-dir=" + Scratch->path("none"),
                                      "apply", "--whitespace=nowarn"};
    append_range(Words, concat<const std::string>(Flags, More));
    Words.push_back(Scratch->path("patch"));
    return askGit(Copies.string(), Words);
  };

  std::set<fs::path> Names;
  // Only the reverse lists the old name of a renamed file.
  for (const char *Direction : {"--no-reverse", "--reverse"}) {
    auto Listing = Apply({"--numstat", "-z", Direction});
    if (!Listing)
      return Listing.takeError();
    for (const StringRef Line : fieldsOf(*Listing))
      Names.emplace(Line.split('\t').second.split('\t').second.str());
  }
  for (const fs::path &Name : Names) {
    if (Name.is_absolute() || is_contained(Name, ".."))
      return failure("'{0}' is not below the directory", Name.string());
    fs::create_directories((Copies / Name).parent_path());
    if (auto Text = expectedToOptional(readFile((Root / Name).string())))
      if (Error Failed = replaceFile((Copies / Name).string(), *Text))
        return Failed;
  }
  if (Error Failed = Apply({}).takeError())
    return Failed;

  TreeEdits Edits = {Root};
  for (const fs::path &Name : Names) {
    FileContent &New = Edits.Files[fs::weakly_canonical(Root / Name)];
    if (fs::is_symlink(Copies / Name))
      New = {Kind::Link, fs::read_symlink(Copies / Name)};
    else if (auto Text = expectedToOptional(readFile((Copies / Name).string())))
      New = {Kind::File, std::move(*Text)};
  }
  return Edits;
}

Expected<TreeEdits> editsOfPatch(const std::string &PatchFile) {
  auto Text = readFile(PatchFile == "-" ? "/dev/stdin" : PatchFile);
  if (!Text)
    return Text.takeError();
  const std::string Patch = asWritten(*Text);
  if (StringRef(Patch).trim().empty())
    return failure("the patch '{0}' is empty", PatchFile);

  std::vector<std::string> Roots = {realPath(".")};
  if (std::string Top = workTreeAround(Roots[0]);
      !Top.empty() && Top != Roots[0])
    // git's own form of a patch has paths from the top.
    Roots.insert(("\n" + Patch).find("\ndiff --git ") == std::string::npos
                     ? Roots.end()
                     : Roots.begin(),
                 std::move(Top));
  // The last two are for a patch and a file whose line endings differ.
  const std::vector<std::string> Attempts[] = {
      {}, {"-p0"}, {"--ignore-whitespace"}, {"--ignore-whitespace", "-p0"}};
  std::string FirstProblem;
  for (const std::vector<std::string> &Flags : Attempts)
    for (const std::string &Root : Roots) {
      auto Edits = applyToCopies(Patch, Root, Flags);
      if (Edits)
        return Edits;
      const std::string Problem = toString(Edits.takeError());
      if (FirstProblem.empty())
        FirstProblem = Problem;
    }
  return failure("the patch '{0}' does not apply:\n{1}", PatchFile,
                 FirstProblem);
}

} // namespace regtrim
