// Skips only the launchers that are known to leave the compiler's flags alone.
#include "Launchers.h"

#include "regtrim/Support/Files.h"
#include "regtrim/Support/Text.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace regtrim {
namespace {

/// \p Value with `$NAME` and `${NAME}` replaced, as in `PATH=/opt/bin:$PATH`.
std::string expanded(StringRef Value) {
  std::string Text;
  while (Value.contains('$')) {
    Text += Value.take_front(Value.find('$'));
    Value = Value.split('$').second;
    const bool IsBraced = Value.consume_front("{");
    const StringRef Name = Value.take_while(isInWord);
    Value = Value.substr(Name.size() + IsBraced);
    if (const char *Set = std::getenv(Name.str().c_str()))
      Text += Set;
  }
  return Text + Value.str();
}

struct LauncherSkipper {
  ArrayRef<std::string> Rest;
  Invocation Found;

  bool skip(std::initializer_list<StringRef> Words) {
    if (Rest.size() <= Words.size() ||
        !std::equal(Words.begin(), Words.end(), Rest.begin()))
      return false;
    Rest = Rest.drop_front(Words.size());
    return true;
  }

  void changeDirectory() {
    Found.Directory = resolveIn(Found.Directory, Rest.consume_front());
  }

  /// Those of `env` and of `cmake -E env`.
  void skipOptionsOfEnv() {
    while (Rest.size() > 1 && Rest.front().starts_with("-")) {
      if (skip({"-u"}) || skip({"--unset"}))
        Found.Environment[Rest.consume_front()] = "";
      else if (skip({"-C"}) || skip({"--chdir"}))
        changeDirectory();
      else if (StringRef Name = Rest.consume_front();
               Name.consume_front("--unset="))
        Found.Environment[Name.str()] = "";
    }
  }

  /// CMake's and CTest's own launchers end their options with `--`.
  bool skipToDashes() {
    const auto *Dashes = find(Rest, "--");
    if (Rest.end() - Dashes < 2)
      return false;
    Rest = {Dashes + 1, Rest.end()};
    return true;
  }

  bool skipCMake() {
    const ArrayRef<std::string> Whole = Rest;
    Rest.consume_front();
    if (skip({"-E", "env"}))
      skipOptionsOfEnv();
    else if (skip({"-E", "chdir"}))
      changeDirectory();
    else if (!skip({"-E", "time"}) &&
             !((skip({"-E", "__run_co_compile"}) || skip({"--launch"})) &&
               skipToDashes()))
      Rest = Whole;
    return Rest.size() < Whole.size();
  }

  /// `kokkos_launch_compiler WRAPPER CXX COMMAND...` puts the wrapper in the
  /// place of CXX for the files that depend on Kokkos.
  bool skipKokkosLauncher() {
    if (Rest.size() < 4)
      return false;
    if (Rest[2] == Rest[3] && is_contained(Rest, "-DKOKKOS_DEPENDENCE")) {
      Found.Environment["NVCC_WRAPPER_DEFAULT_COMPILER"] = Rest[2];
      Found.Words = {Rest[1]};
      Rest = Rest.drop_front(4);
      return false;
    }
    Rest = Rest.drop_front(3);
    return true;
  }

  bool skipOne() {
    const StringRef First = Rest.front(), Program = sys::path::filename(First);
    if (Regex("^[A-Za-z_][A-Za-z0-9_]*=").match(First)) {
      const auto [Name, Value] = StringRef(Rest.consume_front()).split('=');
      Found.Environment[Name.str()] = expanded(Value);
      skip({"--"});
      return true;
    }
    if (Program == "cmake" || Program == "ctest")
      return skipCMake();
    if (Program == "kokkos_launch_compiler")
      return skipKokkosLauncher();
    if (!is_contained({"env", "ccache", "sccache", "buildcache", "distcc",
                       "icecc", "time", "nice", "exec"},
                      Program))
      return false;
    Rest.consume_front();
    if (Program == "env")
      skipOptionsOfEnv();
    else if (Program == "nice" && skip({"-n"}))
      Rest.consume_front();
    return true;
  }
};

} // namespace

std::vector<Invocation> invocationsIn(ArrayRef<std::string> Words,
                                      StringRef Directory) {
  std::vector<Invocation> All;
  std::string Current = Directory.str();
  while (!Words.empty()) {
    const ArrayRef<std::string> Part = Words.take_until([](StringRef Word) {
      return is_contained({"&&", "||", ";", "|"}, Word);
    });
    Words = Words.drop_front(std::min(Part.size() + 1, Words.size()));
    LauncherSkipper Skipper = {Part.take_until([](StringRef Word) {
                                 return Word.ltrim("12").starts_with(">");
                               }),
                               {.Directory = Current}};
    if (Skipper.skip({"cd"})) {
      Current = resolveIn(Current, Skipper.Rest.front());
      continue;
    }
    while (Skipper.Rest.size() > 1 && Skipper.skipOne())
      ;
    if (const ArrayRef<std::string> Rest = Skipper.Rest;
        Rest.size() > 2 && Rest[1] == "-c" &&
        is_contained({"sh", "bash"}, sys::path::filename(Rest[0]))) {
      for (Invocation &Inner :
           invocationsIn(splitCommand(Rest[2]), Skipper.Found.Directory)) {
        Inner.Environment.insert(Skipper.Found.Environment.begin(),
                                 Skipper.Found.Environment.end());
        All.push_back(std::move(Inner));
      }
      continue;
    }
    append_range(Skipper.Found.Words, Skipper.Rest);
    if (!Skipper.Found.Words.empty())
      All.push_back(std::move(Skipper.Found));
  }
  return All;
}

} // namespace regtrim
