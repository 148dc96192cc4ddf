#include "Scheduler.h"

#include "Views.h"
#include "Wording.h"
#include "regtrim/Support/Files.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

using Kind = Job::Kind;
using State = Inquiry::State;

/// Files change on disk without the editor saying so.
static constexpr std::chrono::seconds ReviewInterval(2);
/// An edit to a file that more units read is measured only on request.
static constexpr size_t MostUnitsUnasked = 4;

/// One worker runs in each lane, so that lenses wait for nothing else.
static int laneOf(Kind Is) {
  return Is == Kind::Glance ? 0 : Is < Kind::Refactor ? 1 : 2;
}

static bool isInquiry(Kind Is) { return Is >= Kind::Refactor; }

Scheduler::~Scheduler() {
  for (const Task &Each : Tasks)
    Each.Worker->stop();
  for (const Task &Each : Tasks)
    while (!Each.Worker->hasEnded())
      Each.Worker->receive();
}

void Scheduler::stopIf(function_ref<bool(const Task &)> IsUseless) {
  for (Task &Each : Tasks)
    if (!Each.IsOver && IsUseless(Each)) {
      Each.IsOver = true;
      Each.Worker->stop();
      Editor.endProgress(Each.Token);
    }
}

void Scheduler::outdate(Document &File, bool Waits) {
  stopIf([&](const Task &Each) { return Each.Uri == File.Uri; });
  const bool WasCurrent = std::exchange(File.IsCurrent, false);
  File.Live = {};
  File.Inquiries.clear();
  File.Cursor.reset();
  File.Path = File.Spelled.empty() ? "" : realPath(File.Spelled);
  File.Due = Kind::Glance;
  File.NotBefore = Clock::now() +
                   std::chrono::milliseconds(Waits ? How.DelayMilliseconds : 0);
  if (!File.hasDeviceCode() || File.Path.empty()) {
    File.Due.reset();
    const bool HadFaults = !std::exchange(File.Figures, {}).Faults.empty();
    if (File.hasDeviceCode() && !File.Spelled.empty())
      File.Figures.Faults = {describeFailure("save the file once", "")};
    if (HadFaults || !File.Figures.Faults.empty())
      publishFaults(Editor, File);
  }
  if (WasCurrent) {
    Editor.refreshLenses();
    Editor.refreshHints();
  }
}

/// Any file may launch a kernel, or name it, and so make an edit illegal.
void Scheduler::dropOffers() {
  stopIf([](const Task &Each) { return isInquiry(Each.Is); });
  bool HadAny = false;
  for (Document &Each : make_second_range(Files.Open)) {
    HadAny |= !Each.Inquiries.empty();
    Each.Inquiries.clear();
    Each.Cursor.reset();
  }
  if (HadAny)
    Editor.refreshLenses();
}

void Scheduler::review() {
  NextReview = Clock::now() + ReviewInterval;
  for (Document &Each : make_second_range(Files.Open))
    if (!Each.awaitsLenses() && !Each.Figures.Inputs.empty() &&
        (!Files.stillHold(Each.Figures.Inputs, Each) ||
         Each.Surroundings != surroundingsOf(Each.Path, How.Common.Database)))
      outdate(Each, /*Waits=*/true);
}

void Scheduler::opened(Document &File) {
  outdate(File, /*Waits=*/false);
  if (expectedToOptional(readFile(File.Path)) != File.Text)
    dropOffers();
  review();
}

void Scheduler::changed(Document &File) {
  outdate(File, /*Waits=*/true);
  dropOffers();
  review();
}

void Scheduler::saved(Document &File) {
  // The engine gives up on files that change under it.
  stopIf([&](const Task &Each) {
    if (isInquiry(Each.Is))
      Files.find(Each.Uri)->Inquiries[{Each.Function, Each.Is}] = {
          State::Requested};
    return Each.Is > Kind::Survey;
  });
  // It may launch another file's kernels, or be the header that one lacked.
  for (Document &Each : make_second_range(Files.Open))
    if (Each.Path.empty() || Each.Figures.HasFailed ||
        (&Each != &File && !Files.stillHold(Each.Figures.ProjectInputs, Each)))
      outdate(Each, /*Waits=*/false);
}

void Scheduler::closed(const std::string &Uri, bool WasSaved) {
  stopIf([&](const Task &Each) { return Each.Uri == Uri; });
  if (!WasSaved)
    dropOffers();
  review();
}

bool Scheduler::confirm(Document &File) {
  review();
  if (File.IsCurrent && !Files.stillHold(File.Figures.ProjectInputs, File))
    outdate(File, /*Waits=*/false);
  return File.IsCurrent;
}

void Scheduler::resume(Document &File) {
  if (!File.Due && (!File.IsCurrent || !File.Figures.IsWhole))
    outdate(File, /*Waits=*/false);
}

void Scheduler::cancel(StringRef ProgressToken) {
  stopIf([&](const Task &Each) {
    if (Each.Token != ProgressToken)
      return false;
    Document &File = *Files.find(Each.Uri);
    if (isInquiry(Each.Is))
      File.Inquiries[{Each.Function, Each.Is}].Is = State::Cancelled;
    else
      File.Due.reset();
    // Or the review would start it again.
    if (Each.Is == Kind::Glance)
      File.Figures.Inputs.clear();
    File.Cursor.reset();
    return true;
  });
}

void Scheduler::cancel(Document &File, const FunctionId &Function, Kind Is) {
  stopIf([&](const Task &Each) {
    return Each.Uri == File.Uri && Each.Function == Function && Each.Is == Is;
  });
  if (State &Now = File.Inquiries[{Function, Is}].Is; Now != State::Done)
    Now = State::Cancelled;
}

const Scheduler::Task *Scheduler::running(Kind Like) const {
  for (const Task &Each : Tasks)
    if (!Each.IsOver && laneOf(Each.Is) == laneOf(Like))
      return &Each;
  return nullptr;
}

void Scheduler::start(Document &File, Kind Is,
                      const SurveyedFunction *Function) {
  Job Work = {Is, File.Path, Files.openTexts(File), PrecompiledDirectory,
              File.Figures.MainFiles};
  for (const Document &Each : make_second_range(Files.Open))
    if (Each.Path.ends_with(".cu") && !File.Path.ends_with(".cu"))
      Work.Includers.push_back(Each.Path);
  Work.Functions = Function ? std::vector{*Function} : File.Figures.Functions;
  if (Is == Kind::Glance)
    File.Surroundings = surroundingsOf(File.Path, How.Common.Database);

  constexpr const char *Verbs[] = {"Measuring ", "Reading the project of ",
                                   "Tracing the registers of ", "Refactoring ",
                                   "Searching for fewer registers in "};
  Task Next = {Is, File.Uri, Function ? Function->Id : ""};
  if (Error Failed =
          WorkerProcess::start(How.WorkerCommand, Work).moveInto(Next.Worker))
    return take(Next, {.Failure = toString(std::move(Failed)), .IsLast = true});
  Next.Token = Editor.beginProgress(
      Twine(Verbs[static_cast<size_t>(Is)]) +
      (Function ? StringRef(Function->Name) : sys::path::filename(File.Path)));
  Tasks.push_back(std::move(Next));
}

void Scheduler::startMeasuring(Document &File) {
  const bool IsBusy = any_of(Tasks, [&](const Task &Each) {
    return !Each.IsOver && Each.Uri == File.Uri && !isInquiry(Each.Is);
  });
  if (File.Due && !IsBusy && !running(*File.Due))
    start(File, *File.Due, nullptr);
}

void Scheduler::startInquiry() {
  struct Choice {
    Document *File;
    const SurveyedFunction *Function;
    Kind Is;
  };
  std::optional<Choice> Requested, Unasked;
  for (Document &File : make_second_range(Files.Open)) {
    if (!File.IsCurrent || File.awaitsSurvey() || !File.Figures.IsWhole)
      continue;
    for (const SurveyedFunction &Each : File.Figures.Functions)
      for (const Kind Is : {Kind::Refactor, Kind::Search})
        if (const auto Found = File.Inquiries.find({Each.Id, Is});
            Found != File.Inquiries.end() &&
            Found->second.Is == State::Requested)
          Requested = {&File, &Each, Is};
    const SurveyedFunction *AtCursor =
        File.Cursor ? File.functionAt(*File.Cursor) : nullptr;
    if (!AtCursor || !How.SearchesAtCursor ||
        File.Figures.MainFiles.size() > MostUnitsUnasked)
      continue;
    for (const Kind Is : {Kind::Search, Kind::Refactor})
      if ((Is == Kind::Refactor || AtCursor->IsKernel) &&
          File.Inquiries[{AtCursor->Id, Is}].Is == State::Unasked)
        Unasked = {&File, AtCursor, Is};
  }
  // What the user waits for takes the place of what nobody asked for.
  if (Requested)
    stopIf([&](const Task &Each) {
      if (!isInquiry(Each.Is))
        return false;
      Inquiry &Other =
          Files.find(Each.Uri)->Inquiries[{Each.Function, Each.Is}];
      if (Other.IsAwaited)
        return false;
      Other = {};
      return true;
    });
  const std::optional<Choice> &Next = Requested ? Requested : Unasked;
  if (!Next || running(Next->Is) || !confirm(*Next->File))
    return;
  Inquiry &Started = Next->File->Inquiries[{Next->Function->Id, Next->Is}];
  Started = {State::Running, Requested.has_value()};
  start(*Next->File, Next->Is, Next->Function);
}

Clock::time_point Scheduler::advance() {
  if (NextReview <= Clock::now())
    review();
  std::vector<Document *> Latest;
  for (Document &Each : make_second_range(Files.Open))
    Latest.push_back(&Each);
  sort(Latest, [](const Document *One, const Document *Other) {
    return One->Touched > Other->Touched;
  });
  startInquiry();
  Clock::time_point Wake = NextReview;
  for (Document *Each : Latest) {
    if (Each->Due && Each->NotBefore > Clock::now())
      Wake = std::min(Wake, Each->NotBefore);
    else
      startMeasuring(*Each);
  }
  return Wake;
}

std::vector<int> Scheduler::descriptors() const {
  std::vector<int> All;
  for (const Task &Each : Tasks)
    All.push_back(Each.Worker->Output);
  return All;
}

void Scheduler::receive(int Descriptor) {
  const auto From = find_if(Tasks, [&](const Task &Each) {
    return Each.Worker->Output == Descriptor;
  });
  for (Update &News : From->Worker->receive())
    if (!From->IsOver)
      take(*From, std::move(News));
  if (From->Worker->hasEnded())
    Tasks.erase(From);
}

void Scheduler::takeFigures(Document &File, Overview Figures) {
  // A header may have changed before it was known to be one of the file's.
  if (!Files.stillHold(Figures.Inputs, File))
    return outdate(File, /*Waits=*/true);
  if (Figures.HasFailed) {
    // The lenses stay, so that the text does not jump while the user types.
    for (const std::string &Path : make_first_range(File.Figures.Inputs))
      Figures.Inputs.try_emplace(Path, Files.hashOf(Path, File));
    Figures.Inputs.try_emplace(File.Path, Files.hashOf(File.Path, File));
    Figures.Lenses = std::move(File.Figures.Lenses);
    Figures.MainFiles = std::move(File.Figures.MainFiles);
    Figures.Functions.clear();
  }
  File.IsCurrent = !Figures.HasFailed;
  File.Due.reset();
  if (File.IsCurrent && !Figures.IsWhole)
    File.Due = Kind::Survey;
  else if (File.IsCurrent &&
           (!Figures.Functions.empty() || !Figures.Lenses.empty()))
    File.Due = Kind::Explain;
  File.Figures = std::move(Figures);
  publishFaults(Editor, File);
  Editor.refreshLenses();
}

void Scheduler::takeFailure(Document &File, const Task &From,
                            const std::string &Why) {
  Editor.log(Why);
  if (isInquiry(From.Is))
    File.Inquiries[{From.Function, From.Is}].Offers[++OfferCount] = {
        .Title = From.Is == Kind::Search ? "Use fewer registers" : "Refactor",
        .Refusal = Why};
  else if (From.Is == Kind::Explain)
    for (const Remark &Each : File.Figures.Hovers)
      File.Live.Hovers.push_back(
          {Each.Line, Each.Text + "\n" + codeBlock("no live ranges: " + Why)});
  else
    takeFigures(
        File, {.Faults = {describeFailure(Why, File.Path)}, .HasFailed = true});
}

void Scheduler::take(Task &From, Update News) {
  Document &File = *Files.find(From.Uri);
  if (!News.Activity.empty())
    Editor.reportProgress(From.Token, News.Activity);
  if (News.Figures)
    takeFigures(File, std::move(*News.Figures));
  if (News.Live)
    File.Live = std::move(*News.Live);
  if (News.Patch)
    File.Inquiries[{From.Function, From.Is}].Offers[++OfferCount] =
        std::move(*News.Patch);
  if (!News.Failure.empty())
    takeFailure(File, From, News.Failure);
  if (!News.IsLast || From.IsOver)
    return;
  From.IsOver = true;
  Editor.endProgress(From.Token);
  if (From.Is == Kind::Explain) {
    File.Due.reset();
    Editor.refreshHints();
  } else if (isInquiry(From.Is)) {
    File.Inquiries[{From.Function, From.Is}].Is = State::Done;
    Editor.refreshLenses();
  }
}

} // namespace regtrim
