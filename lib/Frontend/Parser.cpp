// Runs Clang, and keeps the CUDA headers precompiled.
#include "regtrim/Frontend/Parser.h"

#include "CrashGuard.h"
#include "NvccDialect.h"
#include "regtrim/Support/Error.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <filesystem>

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

struct ErrorCollector : DiagnosticConsumer {
  std::vector<ParseError> Errors;
  std::set<SourceLocation> UnmarkedDefinitions;

  std::string lastMessage() const {
    return Errors.empty() ? "Clang did not start" : Errors.back().Message;
  }

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    if (Level < DiagnosticsEngine::Error || leavesAstIntact(Info))
      return;
    if (isUnmarkedDefinition(Info))
      UnmarkedDefinitions.insert(Info.getLocation());
    SmallString<128> Message;
    Info.FormatDiagnostic(Message);
    Errors.push_back({Info.getLocation(), Message.str().str(),
                      Level == DiagnosticsEngine::Fatal});
  }
};

struct PreprocessorLog {
  std::vector<FileID> Entered;
  std::vector<SourceRange> Skipped;
};

struct PreprocessorWatcher : PPCallbacks {
  PreprocessorLog &Log;
  explicit PreprocessorWatcher(PreprocessorLog &Log) : Log(Log) {}

  void LexedFileChanged(FileID Id, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind /*Kind*/,
                        FileID /*Previous*/, SourceLocation /*Loc*/) override {
    if (Reason == LexedFileChangeReason::EnterFile)
      Log.Entered.push_back(Id);
  }
  void SourceRangeSkipped(SourceRange Range,
                          SourceLocation /*Endif*/) override {
    Log.Skipped.push_back(Range);
  }
};

using Finished =
    std::function<void(CompilerInstance &, const PreprocessorLog &)>;

struct ParseAction : ASTFrontendAction {
  Finished Done;
  std::set<SourceLocation> Unmarked;
  PreprocessorLog Log;
  ParseAction(Finished Done, std::set<SourceLocation> Unmarked)
      : Done(std::move(Done)), Unmarked(std::move(Unmarked)) {}

protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef /*File*/) override {
    Compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<PreprocessorWatcher>(Log));
    if (!Unmarked.empty())
      markForBothSides(Compiler, Unmarked);
    return std::make_unique<ASTConsumer>();
  }
  void EndSourceFileAction() override { Done(getCompilerInstance(), Log); }
};

struct PrecompileAction : GeneratePCHAction {
  std::string Output;
  explicit PrecompileAction(std::string Output) : Output(std::move(Output)) {}

protected:
  bool BeginInvocation(CompilerInstance &Compiler) override {
    Compiler.getFrontendOpts().OutputFile = Output;
    return true;
  }
};

/// Serves edited text under every name that leads to the file.
class EditedFiles : public vfs::ProxyFileSystem {
public:
  EditedFiles(const Sources &Texts, const std::set<std::string> &Read)
      : ProxyFileSystem(vfs::createPhysicalFileSystem()) {
    for (const std::string &Path : Read)
      if (const auto Found = Texts.find(Path); Found != Texts.end())
        Memory.addFile(Path, 0,
                       MemoryBuffer::getMemBufferCopy(
                           repairLaunchBrackets(Found->second)));
  }

  ErrorOr<vfs::Status> status(const Twine &Path) override {
    const auto Edited = Memory.status(realPath(Path.str()));
    if (Edited && Edited->isRegularFile())
      return vfs::Status::copyWithNewName(*Edited, Path);
    return ProxyFileSystem::status(Path);
  }
  ErrorOr<std::unique_ptr<vfs::File>>
  openFileForRead(const Twine &Path) override {
    if (auto Edited = Memory.openFileForRead(realPath(Path.str())))
      return vfs::File::getWithPath(std::move(Edited), Path);
    return ProxyFileSystem::openFileForRead(Path);
  }

private:
  vfs::InMemoryFileSystem Memory;
};

} // namespace

std::string repairLaunchBrackets(std::string Text) {
  const Regex Spaced("(<< +<)[^;]*(> *> *>)[[:space:]]*\\(");
  SmallVector<StringRef, 3> Match;
  for (size_t At = Text.find("<< "); At != std::string::npos;
       At = Text.find("<< ", At + 1)) {
    const StringRef Statement = StringRef(Text).substr(At).split(';').first;
    if (!Spaced.match(Statement, &Match) || Match[1].data() != &Text[At])
      continue;
    for (const StringRef Brackets : {Match[1], Match[2]}) {
      std::string Closed(3, Brackets.front());
      Closed.resize(Brackets.size(), ' ');
      Text.replace(Brackets.data() - Text.data(), Closed.size(), Closed);
    }
  }
  return Text;
}

/// Returns false if Clang crashed.
static bool runClang(std::vector<std::string> Command,
                     std::unique_ptr<FrontendAction> Action,
                     const Sources &Texts, const std::set<std::string> &Read,
                     ErrorCollector &Diagnostics) {
  return runsWithoutCrash([&] {
    const auto Files = makeIntrusiveRefCnt<FileManager>(
        FileSystemOptions(), makeIntrusiveRefCnt<EditedFiles>(Texts, Read));
    tooling::ToolInvocation Invocation(std::move(Command), std::move(Action),
                                       Files.get());
    Invocation.setDiagnosticConsumer(&Diagnostics);
    Invocation.run();
  });
}

Expected<std::shared_ptr<Parser::Precompiled>>
Parser::precompiledFor(std::vector<std::string> Command, bool WithPrelude) {
  // Each is some 15 MB, and a build may give every file flags of its own.
  constexpr size_t MostKept = 32;
  std::unique_lock TableGuard(HeadersLock);
  const auto Known =
      find_if(Headers, [&](const auto &Each) { return Each.first == Command; });
  if (Known != Headers.end())
    std::rotate(Known, std::next(Known), Headers.end());
  else
    Headers.emplace_back(Command, std::make_shared<Precompiled>());
  if (Headers.size() > MostKept)
    Headers.erase(Headers.begin());
  const std::shared_ptr<Precompiled> Entry = Headers.back().second;
  TableGuard.unlock();
  const std::scoped_lock Guard(Entry->Lock);
  const std::string Shared =
      SharedDirectory + "/" + Digest().add(join(Command, "\n")).hex() + ".pch";
  if (!SharedDirectory.empty() && sys::fs::exists(Shared))
    Entry->Path = Shared;
  if (!Entry->Path.empty())
    return Entry;

  auto Folder = ScratchDirectory::create();
  if (!Folder)
    return Folder.takeError();
  const std::string Output = Folder->path("cuda.pch");
  // Templates left for later would be half the work of parsing a small file.
  append_values(Command, "-Xclang", "-fpch-instantiate-templates", "-include",
                "__clang_cuda_runtime_wrapper.h");
  if (WithPrelude)
    append_values(Command, "-include",
                  ResourceDirectory + "/prelude/regtrim_prelude.h");
  // Clang checks that the input is still there, and as it was.
  Command.push_back(ResourceDirectory + "/prelude/empty.cu");
  ErrorCollector Diagnostics;
  runClang(std::move(Command), std::make_unique<PrecompileAction>(Output), {},
           {}, Diagnostics);
  if (!sys::fs::exists(Output) ||
      any_of(Diagnostics.Errors, std::mem_fn(&ParseError::Fatal)))
    return failure("Clang cannot read the CUDA headers: {0}",
                   Diagnostics.lastMessage());
  Entry->Folder.emplace(std::move(*Folder));
  Entry->Path = Output;
  std::error_code Ignored;
  using Listing = std::filesystem::directory_iterator;
  if (!SharedDirectory.empty() &&
      std::distance(Listing(SharedDirectory, Ignored), Listing()) <
          static_cast<ptrdiff_t>(MostKept))
    std::filesystem::create_hard_link(Output, Shared, Ignored);
  return Entry;
}

Error Parser::parse(const Unit &Source, Side Pass, const Sources &Texts,
                    function_ref<void(const ParsedUnit &)> Use) {
  std::vector<std::string> Command = command(Source, Pass);
  std::shared_ptr<Precompiled> Pch;
  if (Source.Compiler.Flags.Language != "c++") {
    if (Error Failed =
            precompiledFor(Command, !Source.Compiler.IsClang).moveInto(Pch))
      return Failed;
    // It was made with these very flags, a moment ago.
    append_values(Command, "-Xclang", "-include-pch", "-Xclang", Pch->Path,
                  "-Xclang", "-fno-validate-pch");
  }
  for (const std::string &File : Source.PreIncludes)
    append_values(Command, "-include", File);
  Command.push_back(absolutePath(Source.File));

  ErrorCollector Diagnostics;
  std::set<SourceLocation> Unmarked;
  bool Parsed = false;
  auto NeedsSecondParse = [&] {
    return Unmarked.empty() && !Diagnostics.UnmarkedDefinitions.empty();
  };
  auto Done = [&](CompilerInstance &Compiler, const PreprocessorLog &Log) {
    if (NeedsSecondParse())
      return;
    std::vector<HeaderRequest> OtherIncludes;
    UnitText Text(Compiler.getPreprocessor(), Source.UserFiles, Log.Entered,
                  Log.Skipped, [&](StringRef Name, StringRef Includer) {
                    OtherIncludes.push_back({Name.str(), Includer.str()});
                    return Source.findOwnHeader(Name, Includer);
                  });
    for (const ParseError &Each : Diagnostics.Errors)
      Text.noteError(Each.Where);
    Use({Compiler.getASTContext(), Text, Diagnostics.Errors, OtherIncludes});
    Parsed = true;
  };
  auto Run = [&] {
    return runClang(Command, std::make_unique<ParseAction>(Done, Unmarked),
                    Texts, Source.UserFiles, Diagnostics);
  };
  bool Survived = Run();
  if (Survived && NeedsSecondParse()) {
    Unmarked = std::exchange(Diagnostics, {}).UnmarkedDefinitions;
    Survived = Run();
  }
  if (!Survived)
    return failure("the parser crashed on '{0}'", Source.Name);
  if (Parsed)
    return Error::success();
  return failure("cannot parse '{0}': {1}", Source.Name,
                 Diagnostics.lastMessage());
}

} // namespace regtrim
