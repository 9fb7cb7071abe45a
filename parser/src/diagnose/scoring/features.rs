//! The table of weights. A score is a sum of features, and each has the words in which "Why?" shows it.

use std::sync::LazyLock;

use foldhash::HashMap;

use self::Weight::{Lowers, Raises};

/// A feature's weight is set by hand, or else `script/fit` finds it and writes it to `weights.tsv`. A fitted weight has
/// the sign that its words claim.
#[derive(Clone, Copy, PartialEq)]
enum Weight {
    Set(f32),
    Raises,
    Lowers,
}

/// Declares each feature with its weight and its words, in which `{}` stands for a step's name or for a number.
macro_rules! features {
    ($($name:ident $(= $set:literal)? $(: $sign:ident)?, $words:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum Feature {
            $($name,)*
        }

        impl Feature {
            fn entry(self) -> (&'static str, Weight, &'static str) {
                match self {
                    $(Self::$name => (stringify!($name), $(Weight::Set($set))? $($sign)?, $words),)*
                }
            }
        }
    };
}

features! {
    // These describe the block's message.
    UsersRule = 12.0, "It matches one of your own rules.";
    Exhaustion = 8.0, "Running out of what the build needs makes whatever comes next fail.";
    ToolReport = 6.0, "This is how a tool reports a failure.";
    NoReport = -1.0, "No rule is sure of it, so it ranks below a tool's own report.";
    OnlySumsUp = -2.0, "It says that something failed, but not why.";
    OnlyExitCode = -3.5, "It says no more than that a command failed.";
    SumRelays = -2.0, "It points to what was printed before it.";
    OnlyRelays = -4.0, "It only passes on that something else failed.";

    // These describe a block that no rule is sure of: its sort, its words, and its place among the others.
    GenericError: Raises, "It has the form of an error, but no rule knows the tool.";
    WeakSign: Lowers, "Only a word or a colour marks it.";
    NearEnd: Lowers, "No rule knows it, and only its place speaks for it.";
    NamesTest: Raises, "It has the form of a failed test.";
    ReadsAsFailure: Raises, "Its words are those of a failure.";
    ReadsAsRemark: Lowers, "Its words are those of an ordinary remark.";
    NamesException: Raises, "It names an exception.";
    QuotesName: Raises, "It quotes a name.";
    Explains: Raises, "It gives a reason after a colon.";
    HasDetails: Raises, "Details follow it.";
    Advises: Lowers, "It gives advice.";
    TellsActivity: Lowers, "It tells what is being done.";
    Harmless = -1.5, "It looks like a warning, progress or a command.";
    MayWrap = -1.5, "It names the work that failed, and another message may give the reason.";
    Announced: Raises, "The row above announces it.";
    BeforeSummary: Raises, "The failure is summed up right after it.";
    LikeEarlier: Lowers, "An earlier row has the same form.";
    OutputFollows: Lowers, "More output follows it.";

    // These describe how the block was printed.
    Marked = 1.0, "The log marks it as an error.";
    Red = 0.4, "It was printed in red.";

    Aside = -4.0, "It stands in a test's own logging, or in a repeat of earlier output.";
    Debugging = -4.5, "It was logged for debugging.";
    Informing = -1.5, "It was logged as information or as a warning.";
    New = 0.5, "The passing run does not have this line.";
    AlsoInPassingRun = -6.0, "The passing run has this line too.";

    // These describe the step that the block is in.
    InFailedStep = 3.0, "It is in \"{}\", which failed.";
    ToolAgrees = 1.2, "The tool that printed it says so too.";
    CallerPassed = -2.0, "\"{}\" failed, but the step that ran it passed.";
    InPassedPart = 0.0, "It is in \"{}\", which passed within a step that failed.";
    InPassedStepBesideFailed = -4.6, "It is in \"{}\", which did not fail.";
    GuessInPassedStep = -2.0, "Only a tool's own report outweighs that its step passed.";
    InPassedStep = -2.0, "It is in \"{}\", which did not fail.";
    OutsideFailedSteps = 0.0, "It is outside the steps that failed.";
    AfterEarlierFailure = -2.0, "An earlier step had already failed.";
    InCanceledJob = -5.0, "Its job was only canceled, and another one ended first.";
    InCleanup = -3.0, "It was printed during clean-up.";

    // These describe what happened after the block.
    Forgiven = -5.0, "The failure of \"{}\" was forgiven.";
    StillShort = 6.0, "The failure of \"{}\" was ignored, but what ran out was still short afterwards.";
    LeftFileUnmade = 5.0, "The failure of \"{}\" was ignored, and a later step lacks a file.";
    LastAttemptAlike = 0.6, "The last attempt failed in the same way.";
    LastAttemptUnlike = -2.0, "Every attempt failed, but the last one in another way.";
    Survived = -4.0, "The program went on to its end after it.";
    Traced = -5.0, "It is a command that the shell showed before it ran.";
    ScriptWentOn = -2.5, "The script went on to another command after it.";
    GotOver = -4.0, "The program says that it goes on without it.";
    ReportGotOver = -9.5, "A tool reported it, but its caller says that it goes on.";
    TestsWentOn = -2.0, "The tests went on after it, and have their own report.";
    PassedRetry = -7.0, "This test passed when it was tried again.";

    // These describe the block's position. The last two are scaled by the distance to its step's end.
    FirstReport = 1.6, "It is the first of its sort in its step.";

    SummaryAgrees = 1.0, "A later summary reports a failure of this kind.";
    EndsSoon = 1.0, "Its step ends soon after it.";
    GoesOn = 1.0, "Its step goes on for {} after it.";

    // These demote similar findings, since a reader who doubts the first wants another explanation next.
    MoreOfTheSame = -2.5, "A better finding in its step is of the same sort.";
    BesideReport = -3.0, "A tool's own report nearby is the better finding.";
    InSameStep = -4.0, "Its step has a better finding.";
}

/// What is taken off a `sum` of fitted terms again, so that a guess stays below a tool's own report.
pub(super) fn excess_of(sum: f32) -> f32 {
    const MOST_FITTED: f32 = 5.0;
    (sum - MOST_FITTED).max(0.0) * 0.9
}

/// The features of one piece of evidence.
#[derive(Default)]
pub(crate) struct Score {
    pub total: f32,
    terms: Vec<Term>,
}

struct Term {
    feature: Feature,
    degree: f32,
    subject: String,
}

/// A feature whose weight is fitted: its name, whether it raises a score, and its degree.
pub type FittedTerm = (&'static str, bool, f32);

impl Term {
    fn weight(&self) -> f32 {
        static FITTED: LazyLock<HashMap<&str, f32>> = LazyLock::new(|| {
            let rows = include_str!("weights.tsv").lines().filter_map(|line| line.split_once('\t'));
            rows.filter_map(|(name, weight)| Some((name, weight.parse().ok()?))).collect()
        });
        match self.feature.entry() {
            (_, Weight::Set(weight), _) => weight * self.degree,
            (name, ..) => FITTED.get(name).map_or(0.0, |weight| weight * self.degree),
        }
    }

    fn as_fitted(&self) -> Option<FittedTerm> {
        let (name, weight, _) = self.feature.entry();
        matches!(weight, Raises | Lowers).then_some((name, weight == Raises, self.degree))
    }
}

impl Score {
    pub fn add(&mut self, feature: Feature) {
        self.add_scaled(feature, 1.0, "");
    }

    /// Adds a feature whose words name `subject`.
    pub fn add_about(&mut self, feature: Feature, subject: &str) {
        self.add_scaled(feature, 1.0, subject);
    }

    /// Adds a feature that holds to some degree.
    pub fn add_scaled(&mut self, feature: Feature, degree: f32, subject: &str) {
        let term = Term { feature, degree, subject: subject.into() };
        self.total += term.weight();
        self.terms.push(term);
    }

    pub fn cap_fitted(&mut self) {
        let excess = excess_of(self.sum(|term| term.as_fitted().is_some()));
        if excess > 0.0 {
            self.add_scaled(Feature::NoReport, excess, "");
        }
    }

    /// Gives the total without the penalties for resembling a better finding, which say nothing of this one's merit.
    pub fn before_variety(&self) -> f32 {
        self.sum(|term| !matches!(term.feature, Feature::MoreOfTheSame | Feature::InSameStep | Feature::BesideReport))
    }

    /// The total of the features whose weights are set, and the others.
    pub fn for_fitting(&self) -> (f32, Vec<FittedTerm>) {
        let set = self.sum(|term| term.as_fitted().is_none() && term.feature != Feature::NoReport);
        (set, self.terms.iter().filter_map(Term::as_fitted).collect())
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.terms.iter().any(|term| term.feature == feature)
    }

    /// Every term in words, from the one that counts most for the evidence to the one that counts most against it.
    pub fn reasons(&self) -> Vec<String> {
        let mut terms: Vec<&Term> = self.terms.iter().collect();
        terms.sort_by(|a, b| b.weight().total_cmp(&a.weight()));
        terms.iter().map(|term| term.feature.entry().2.replacen("{}", &term.subject, 1)).collect()
    }

    fn sum(&self, counts: impl Fn(&Term) -> bool) -> f32 {
        self.terms.iter().filter(|term| counts(term)).map(Term::weight).sum()
    }
}
