#include "regtrim/Frontend/Parser.h"

#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/Support/Regex.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

struct ErrorCollector : DiagnosticConsumer {
  std::vector<ParseError> Errors;

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    if (Level < DiagnosticsEngine::Error)
      return;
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
  PreprocessorLog Log;
  explicit ParseAction(Finished Done) : Done(std::move(Done)) {}

protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef /*File*/) override {
    Compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<PreprocessorWatcher>(Log));
    return std::make_unique<ASTConsumer>();
  }
  void EndSourceFileAction() override { Done(getCompilerInstance(), Log); }
};

/// Serves edited text under every name that leads to the file.
class EditedFiles : public vfs::ProxyFileSystem {
public:
  explicit EditedFiles(const Sources &Texts)
      : ProxyFileSystem(vfs::createPhysicalFileSystem()) {
    for (const auto &[Path, Text] : Texts)
      Memory.addFile(
          Path, 0, MemoryBuffer::getMemBufferCopy(repairLaunchBrackets(Text)));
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

Error parseUnit(const ParserSetup &Setup, const Unit &Source, Side Pass,
                const Sources &Texts,
                function_ref<void(const ParsedUnit &)> Use) {
  const auto Files = makeIntrusiveRefCnt<FileManager>(
      FileSystemOptions(), makeIntrusiveRefCnt<EditedFiles>(Texts));
  ErrorCollector Diagnostics;
  bool Parsed = false;
  auto Done = [&](CompilerInstance &Compiler, const PreprocessorLog &Log) {
    const UnitText Text(Compiler.getPreprocessor(), Source.UserFiles,
                        Log.Entered, Log.Skipped);
    Use({Compiler.getASTContext(), Text, Diagnostics.Errors});
    Parsed = true;
  };
  tooling::ToolInvocation Invocation(clangCommand(Setup, Source, Pass),
                                     std::make_unique<ParseAction>(Done),
                                     Files.get());
  Invocation.setDiagnosticConsumer(&Diagnostics);
  Invocation.run();
  if (Parsed)
    return Error::success();
  return failure("cannot parse '{0}': {1}", Source.File,
                 Diagnostics.Errors.empty() ? "Clang did not start"
                                            : Diagnostics.Errors[0].Message);
}

} // namespace regtrim
