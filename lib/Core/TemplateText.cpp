// Splits lists of template arguments, and takes caps out of launchers' names.
#include "regtrim/Core/TemplateText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/Twine.h"

using namespace llvm;

namespace regtrim {

std::optional<ArgumentList> leadingArguments(StringRef Text) {
  if (Text = Text.ltrim(); !Text.consume_front("<"))
    return std::nullopt;
  ArgumentList List;
  int Brackets = 0, Angles = 0;
  size_t Start = 0;
  for (const auto [At, Letter] : enumerate(Text)) {
    Brackets += StringRef("([{").contains(Letter);
    Brackets -= StringRef(")]}").contains(Letter);
    if (Brackets)
      continue;
    Angles += (Letter == '<') - (Letter == '>');
    if (Angles < 0 || (!Angles && Letter == ','))
      if (const StringRef Argument =
              Text.slice(std::exchange(Start, At + 1), At).trim();
          !Argument.empty())
        List.Arguments.push_back(Argument);
    if (Angles < 0) {
      List.Inside = Text.take_front(At);
      return List;
    }
  }
  return std::nullopt;
}

std::string replaced(StringRef Text, StringRef Part, StringRef New) {
  return Text.str().replace(Part.data() - Text.data(), Part.size(), New.str());
}

/// Drops some arguments from each mention of \p Template.
static void dropArguments(std::string &Name, StringRef Template,
                          function_ref<bool(size_t, StringRef)> Goes) {
  for (size_t At = Name.find(Template); At != std::string::npos;
       At = Name.find(Template, At + 1)) {
    const auto List =
        leadingArguments(StringRef(Name).substr(At + Template.size()));
    if (!List)
      continue;
    std::vector<StringRef> Kept;
    for (const auto [Number, Each] : enumerate(List->Arguments))
      if (!Goes(Number, Each))
        Kept.push_back(Each);
    Name = replaced(Name, List->Inside, join(Kept, ", "));
  }
}

bool isSameInstance(StringRef First, StringRef Second) {
  // A lambda is named after its function, whose return type may have a
  // condition. The compilers qualify the names in that differently.
  auto WithoutConditions = [](StringRef Name) {
    std::string Rest = Name.str();
    dropArguments(Rest, "std::enable_if",
                  [](size_t Number, StringRef /*Text*/) { return !Number; });
    return Rest;
  };
  return WithoutConditions(First) == WithoutConditions(Second);
}

std::string withoutPolicyCap(StringRef Name) {
  std::string Rest = Name.str();
  // The policy that Kokkos makes of a bare count names its execution space.
  for (const StringRef Policy : {"RangePolicy", "TeamPolicy"})
    dropArguments(Rest, Policy, [](size_t /*Number*/, StringRef Argument) {
      return Argument.starts_with("Kokkos::LaunchBounds<") ||
             Argument == "Kokkos::Cuda";
    });
  for (const char *Memory : {"local", "constant", "global"})
    dropArguments(Rest,
                  "cuda_parallel_launch_" + std::string(Memory) + "_memory",
                  [](size_t Number, StringRef /*Text*/) { return Number > 0; });

  struct Minimum {
    StringLiteral Template;
    size_t Position;
  };
  constexpr Minimum OfRaja[] = {
      {.Template = "cuda::cuda_exec_explicit", .Position = 3},
      {.Template = "forall_cuda_kernel", .Position = 1},
      {.Template = "forallp_cuda_kernel", .Position = 1},
      {.Template = "CudaKernelLauncherFixed", .Position = 1},
      {.Template = "global_fcn_fixed", .Position = 2}};
  for (const Minimum &Each : OfRaja)
    dropArguments(Rest, Each.Template, [&](size_t Number, StringRef /*Text*/) {
      return Number == Each.Position;
    });
  return Rest;
}

std::string nameOfPart(StringRef Name, int Part) {
  constexpr StringRef Unnamed = "(anonymous namespace)";
  size_t At = Name.find_first_of("<(");
  while (Name.substr(At).starts_with(Unnamed))
    At = Name.find_first_of("<(", At + Unnamed.size());
  StringRef Rest = Name.substr(At);
  const bool HasArguments = Rest.consume_front("<");
  return (Name.take_front(At) + "<" + Twine(Part) +
          (HasArguments ? ", " : ">") + Rest)
      .str();
}

} // namespace regtrim
