// The man page is made from the options themselves, so it lacks none.
#include "Command.h"
#include "llvm/ADT/StringExtras.h"

#include <CLI/CLI.hpp>

using namespace llvm;

namespace regtrim {

static constexpr StringLiteral Closing = R"(.SH EXIT STATUS
.TP
0
Done, or passed.
.TP
1
A finding: a failed gate, a worse kernel, a budget that is not met, or a missing tool.
.TP
2
The job could not be done.
.SH ENVIRONMENT
.TP
.B REGTRIM_CACHE_DIR
Where results are cached; by default ~/.cache/regtrim.
.TP
.B REGTRIM_CACHE_MIB
The size that the cache is pruned to; by default 256.
.TP
.BR CUDA_HOME ", " CUDA_PATH
Where nvcc is looked for if it is not on PATH.
.SH FILES
.TP
.I .regtrim.yaml
A project's settings, found by walking up from its sources.
.TP
.I compile_commands.json
How each file is compiled. regtrim runs the compilers that it names.
.SH SEE ALSO
The manual, in share/doc/regtrim of the installation.
)";

static std::string troff(StringRef Text) {
  return "\\&" + join(split(join(split(Text, '\\'), "\\e"), '-'), "\\-") + "\n";
}

static void printManual(const CLI::App &Program, raw_ostream &Out) {
  const auto IsShown = [](const auto *Each) {
    return !Each->get_group().empty();
  };
  Out << ".TH REGTRIM 1 \"\" \"regtrim " REGTRIM_VERSION "\"\n"
      << ".SH NAME\nregtrim \\- make CUDA kernels use fewer registers\n"
      << ".SH SYNOPSIS\n.B regtrim\n"
      << troff("COMMAND [PATHS] [options] [-- nvcc flags]")
      << ".SH DESCRIPTION\n"
      << troff(Program.get_description()) << ".SH COMMANDS\n";
  for (const CLI::App *Each : Program.get_subcommands(IsShown)) {
    Out << ".SS regtrim " << Each->get_name() << '\n'
        << troff(Each->get_description() + ". " + Each->get_footer());
    for (const CLI::Option *Option : Each->get_options(IsShown))
      if (Option != Each->get_help_ptr())
        Out << ".TP\n.B "
            << troff(Option->get_name(Option->get_positional(),
                                      /*all_options=*/true) +
                     (Option->nonpositional() && Option->get_expected_min()
                          ? " " + Option->get_type_name()
                          : ""))
            << troff(Option->get_description());
  }
  Out << Closing;
}

Command addManualCommand(CLI::App &Program) {
  return {.Parser =
              Program.add_subcommand("manual", "Print the man page")->group(""),
          .Run =
              [&Program](const Session & /*Run*/) {
                printManual(Program, outs());
                return ExitStatus::Done;
              },
          .Compiles = false};
}

} // namespace regtrim
