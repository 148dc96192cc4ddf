// A launcher's copy differs from it only in a template argument. For a function
// object that is a derived class, which calls the copy of its operator:
//
//   launch<Step, Policy>   ->   launch<regtrim_object_copy3x<Step>, Policy>
#include "CopiedKernel.h"

#include "regtrim/Core/TemplateText.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace regtrim {

using Copy = FunctionPlace::Copy;

/// Copies shift the numbers of a function's lambdas.
static std::string withoutLambdaNumbers(std::string Name) {
  const Regex Numbered("'lambda[0-9]+'");
  while (Numbered.match(Name))
    Name = Numbered.sub("'lambda'", Name);
  return Name;
}

/// \p Name with \p Wrapper around each template argument that is \p Class, or
/// an instantiation of it. Empty if there is none.
static std::string withClassWrapped(StringRef Name, StringRef Class,
                                    StringRef Wrapper) {
  std::string Result;
  size_t Done = 0;
  for (size_t At = Name.find(Class); At != StringRef::npos;
       At = Name.find(Class, At + 1)) {
    size_t End = At + Class.size();
    if (const auto List = leadingArguments(Name.substr(End)))
      End += List->Inside.size() + 2;
    if (At <= Done || End == Name.size() ||
        !is_contained({'<', ' '}, Name[At - 1]) ||
        !is_contained({',', '>'}, Name[End]))
      continue;
    Result += formatv("{0}{1}<{2}>", Name.slice(Done, At), Wrapper,
                      Name.slice(At, End));
    Done = End;
  }
  return Done ? Result + Name.substr(Done).str() : "";
}

CopiedKernel::CopiedKernel(const KernelName &Original, const FunctionId &Body,
                           const Copies &Made, const CopySource &From)
    : How(From.Places.at(Body).How), Suffix(Made.suffix()),
      MarkOfLaunch(Made.markOfLaunch()) {
  if (How == Copy::Renamed)
    Expected = Original.Qualified + Suffix +
               Original.Instance.substr(Original.Qualified.size());
  else if (How == Copy::WithItsLaunch)
    Expected = withoutLambdaNumbers(Original.Instance);
  else
    Expected = withClassWrapped(
        Original.Instance,
        StringRef(From.Index.Functions.at(Body).Name).rsplit("::").first,
        "regtrim_object" + Suffix);
  // No code can name the type of a lambda.
  if (How != Copy::WithItsLaunch && StringRef(Expected).contains("'lambda"))
    Expected.clear();
}

std::string CopiedKernel::use(size_t Number) const {
  if (How == Copy::WithItsLaunch)
    return "";
  constexpr const char *DerivedClass = R"(
#ifndef regtrim_declared{0}
#define regtrim_declared{0}
template <class Base> struct regtrim_object{0} : Base {{
  template <class... Types>
  __device__ __forceinline__ decltype(auto) operator()(Types &&...values) const {{
    return Base::regtrim_call{0}(static_cast<Types &&>(values)...);
  }
};
#endif
)";
  return formatv(
      "{0}\nvoid *use{1}{2} = (void *)&{3};\n",
      How == Copy::AsNamedMember ? formatv(DerivedClass, Suffix).str() : "",
      Number, Suffix, join(split(Expected, "(anonymous namespace)::"), ""));
}

std::string CopiedKernel::symbolAmong(ArrayRef<std::string> Symbols) const {
  const std::string Wrapper =
      formatv("::'lambda'({0})::operator()({0}) const", MarkOfLaunch);
  std::vector<std::string> Found;
  for (const std::string &Symbol : Symbols) {
    const std::string Name =
        withoutLambdaNumbers(demangleKernel(Symbol).Instance);
    if ((How != Copy::WithItsLaunch || StringRef(Name).contains(Wrapper)) &&
        join(split(Name, Wrapper), "") == Expected)
      Found.push_back(Symbol);
  }
  return Found.size() == 1 ? Found.front() : "";
}

} // namespace regtrim
