// Says which files there are to compile, and with which commands.
#pragma once

#include "regtrim/Core/Config.h"
#include "regtrim/Project/Options.h"
#include "regtrim/Toolchain/Unit.h"

namespace regtrim {

struct BuildPlan;

constexpr llvm::StringLiteral WhyNoOptix =
    "is not measured: it is an OptiX program, which only the driver compiles";

/// What a command is to work on.
struct Request {
  Report::Command Kind = Report::Command::Report;
  std::vector<std::string> Paths;
  /// For `verify`, whose one path is either of these: the old and the new file.
  std::vector<std::string> Versions = {};
  /// If given, no database and no settings are read.
  const BuildPlan *Plan = nullptr;
  /// The result is compared with a version that may have other kernels, so a
  /// --kernel pattern need not match here.
  bool HasOtherVersion = false;
  /// Helpers are edited however many files must then be compiled.
  bool EditsCommonHeaders = true;
};

/// One way to compile one file.
struct BuildEntry {
  Unit Source; ///< It has no architecture yet.
  std::vector<Architecture> Architectures;
  std::string ArchSource;
  std::string Real;              ///< The file's real path.
  std::string Problem;           ///< Why it cannot be compiled, or empty.
  bool HasCopiedCommand = false; ///< It has the command of another file.
  bool IsOptix = false;
  bool HasUnknownFlags =
      false; ///< It is not CUDA, and its command is unreadable.

  /// The same for the files of one library or program, as far as can be told.
  std::string target() const;
  /// The values that its -D flags give.
  std::vector<std::string> macroValues() const;
  /// An entry that compiles \p Path with this one's command.
  BuildEntry copyFor(const std::string &Path) const;
};

/// How the user's files are compiled: by a compilation database, or else by
/// the settings, compile_flags.txt and the command line.
struct BuildPlan {
  static llvm::Expected<BuildPlan>
  read(const Request &Asked, const Options &Common, ToolAnswers &Tools);

  /// Whether \p File is in NamedPaths, or nothing was named.
  bool isNamed(llvm::StringRef File) const;
  /// Whether a file of another project has been put among the user's.
  bool isThirdParty(llvm::StringRef File) const;
  /// Whether \p File is third-party code, or the settings exclude it.
  bool isLibrary(const std::string &File) const;
  bool isGenerated(llvm::StringRef File) const;
  /// A file or a directory that the request is for.
  std::string someSource() const;

  std::vector<BuildEntry> Entries;
  /// C, C++ and OptiX programs, of which only the flags are known.
  std::vector<BuildEntry> HostEntries;
  /// The real paths that were named. With a database, empty means everything.
  std::vector<std::string> NamedPaths;
  std::string Database; ///< Empty if there is none.
  /// With a database: the directory that holds all sources, and its git work
  /// tree and the build directory if there are such.
  std::string Root, WorkTree, BuildDirectory;
  Config Settings;
  std::set<std::string> FlagsFiles; ///< Each compile_flags.txt in use.
  std::set<std::string> Warnings;
};

} // namespace regtrim
