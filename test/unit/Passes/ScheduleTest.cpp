// The cases of `schedule` that need no compiler.
#include "PassTesting.h"

namespace regtrim {
namespace {

using testing::AllOf;

/// Four values are loaded, and then each is stored, with \p Between in between.
std::string loadsThenStores(const std::string &Pointer,
                            const std::string &Between = "") {
  return "__global__ void k(" + Pointer + " in, double *out, int n) {\n" + R"(
  double a = in[0];
  // The second.
  double b = in[1];
  double c = in[2];
  double d = in[3];
)" + Between +
         R"(
  out[0] = a * a;
  out[1] = b * b;
  out[2] = c * c;
  out[3] = d * d;
}
)";
}

TEST(Schedule, ShortensLives) {
  EXPECT_THAT(
      rewrite("schedule", loadsThenStores("const double *__restrict__")),
      Writes("out[0] = a * a; // The second. double b = in[1]; out[1] = b * b; "
             "double c = in[2]; out[2] = c * c; double d = in[3];"));
}

TEST(Schedule, KeepsLoadsAboveWhatMayChangeThem) {
  EXPECT_THAT(rewrite("schedule", loadsThenStores("const double *")),
              IsUnchanged());
  for (const char *Between : {"__syncthreads();", "if (n) return;",
                              "#ifdef X\nn = 1;\n#endif", "in += n;"})
    EXPECT_THAT(rewrite("schedule",
                        loadsThenStores("const double *__restrict__", Between)),
                IsUnchanged())
        << Between;
}

std::string longSum(const std::string &Type, const std::string &Extra = "") {
  std::string Sum = "in[0] * in[1]";
  for (int Term = 1; Term < 12; ++Term)
    Sum += (Term % 2 ? " - in[" : " + in[") + std::to_string(2 * Term) +
           "] * in[" + std::to_string((2 * Term) + 1) + "]";
  return "__global__ void k(const " + Type + " *in, " + Type +
         " *out) {\n  out[0] += in[9] * (" + Sum + Extra + ");\n}\n";
}

TEST(Schedule, CutsASumFromLeftToRight) {
  EXPECT_THAT(
      rewrite("schedule=terms", longSum("double")),
      AllOf(Writes("double out_sum = in[0] * in[1] - in[2] * in[3]; out_sum = "
                   "out_sum + in[4] * in[5] - in[6] * in[7];"),
            Writes("out[0] += in[9] * out_sum;")));
}

TEST(Schedule, KeepsTheTypeOfEachPartialSum) {
  EXPECT_THAT(rewrite("schedule=cut", longSum("float", " + 0.1")),
              AllOf(Writes("float out_sum_2 = in[0]"),
                    Writes("double out_sum = out_sum_2 + 0.1;")));
  auto InTemplate = [](const std::string &Extra) {
    return rewrite("schedule=cut", "template <class T> " + longSum("T", Extra) +
                                       "int main() { k<float><<<1, 1>>>(0, 0); "
                                       "k<double><<<1, 1>>>(0, 0); }");
  };
  EXPECT_THAT(InTemplate(""), Writes("decltype(T() + T()) out_sum = in[0]"));
  EXPECT_THAT(InTemplate(" + 0.1"),
              AllOf(IsUnchanged(), Refuses("may use other types")));
}

TEST(Schedule, NamesATypedefOnlyIfItIsAlwaysReal) {
  auto With = [](const std::string &Other) {
    return rewrite("schedule=cut",
                   "#ifdef X\ntypedef " + Other +
                       " pixel;\n#else\ntypedef float pixel;\n#endif\n" +
                       longSum("pixel"));
  };
  EXPECT_THAT(With("double"), Writes("pixel out_sum"));
  EXPECT_THAT(With("unsigned char"), IsUnchanged());
}

} // namespace
} // namespace regtrim
