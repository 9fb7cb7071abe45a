//! The table of weights. A score is a sum of features, and each has the words in which "Why?" shows it.

/// Declares each feature with its weight and its words, in which `{}` stands for a step's name or for a number.
macro_rules! features {
    ($($name:ident = $weight:literal, $words:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(super) enum Feature {
            $($name,)*
        }

        impl Feature {
            fn entry(self) -> (f32, &'static str) {
                match self {
                    $(Self::$name => ($weight, $words),)*
                }
            }
        }
    };
}

features! {
    // What it says.
    UsersRule = 12.0, "It matches one of your own rules.";
    Exhaustion = 8.0, "Running out of this makes whatever comes next fail.";
    ToolReport = 6.0, "This is how a tool reports a failure.";
    KnownError = 3.4, "It is a known error, though builds can survive such.";
    UnknownMarked = 3.0, "It is an error that no rule knows.";
    ReadsLikeError = 2.6, "It reads like an error, but no rule knows the tool.";
    LastWords = 1.5, "A program printed it last, and then failed.";
    LastOutput = 1.5, "It is the last output before the end; no rule knows it.";
    ErrorWord = 0.7, "It has an error word, but no rule knows the message.";
    UnknownRed = 0.0, "No rule knows this message.";
    OnlySumsUp = 0.0, "It says that something failed, but not why.";

    // What it holds, where no rule is sure.
    HasDetails = 1.0, "Details follow it.";
    NamesSource = 0.9, "It names a place in a source file.";
    SaysExpected = 0.6, "It says what was expected.";

    // How it was printed.
    Marked = 1.0, "The log marks it as an error.";
    RedAndKnown = 0.4, "It was printed in red.";
    Red = 1.5, "It was printed in red.";
    Aside = -4.0, "It stands in a test's own logging, or in a repeat of earlier output.";
    Debugging = -4.5, "It was logged for debugging.";
    Informing = -1.5, "It was logged as information or as a warning.";
    New = 0.5, "The passing run does not have this line.";
    AlsoInPassingRun = -6.0, "The passing run has this line too.";

    // Its step.
    InFailedStep = 3.0, "It is in \"{}\", which failed.";
    ToolAgrees = 1.2, "The tool that printed it says so too.";
    CallerPassed = -2.0, "\"{}\" failed, but the step that ran it passed.";
    InPassedPart = 0.0, "It is in \"{}\", which passed within a step that failed.";
    InPassedStepBesideFailed = -3.5, "It is in \"{}\", which did not fail.";
    InPassedStep = -2.0, "It is in \"{}\", which did not fail.";
    OutsideFailedSteps = 0.0, "It is outside the steps that failed.";
    AfterEarlierFailure = -2.0, "An earlier step had already failed.";
    InCleanup = -3.0, "It was printed during clean-up.";

    // What became of it.
    Forgiven = -5.0, "The failure of \"{}\" was forgiven.";
    StillShort = 6.0, "The failure of \"{}\" was ignored, but what ran out was still short afterwards.";
    LeftFileUnmade = 5.0, "The failure of \"{}\" was ignored, and a later step lacks a file.";
    LastAttemptAlike = 0.6, "The last attempt failed in the same way.";
    LastAttemptUnlike = -2.0, "Every attempt failed, but the last one in another way.";
    Survived = -4.0, "The program went on to its end after it.";
    PassedRetry = -7.0, "This test passed when it was tried again.";

    // Its position. The last two are scaled by the distance to its step's end.
    FirstReport = 1.6, "It is the first of its sort in its step.";
    FirstError = 0.6, "It is the first of its sort in its step.";
    SummaryAgrees = 1.0, "A later summary reports a failure of this kind.";
    EndsSoon = 1.0, "Its step ends soon after it.";
    GoesOn = 1.0, "Its step goes on for {} after it.";

    // A reader who doubts the first finding wants another explanation next.
    MoreOfTheSame = -2.5, "A better finding in its step is of the same sort.";
    InSameStep = -4.0, "Its step has a better finding.";
}

/// The features of one piece of evidence.
#[derive(Default)]
pub(super) struct Score {
    pub total: f32,
    terms: Vec<Term>,
}

struct Term {
    feature: Feature,
    weight: f32,
    subject: String,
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
        let weight = feature.entry().0 * degree;
        self.total += weight;
        self.terms.push(Term { feature, weight, subject: subject.into() });
    }

    /// The total without what it lost for following a better finding, which says nothing of its own merit.
    pub fn before_variety(&self) -> f32 {
        let is_own = |term: &&Term| !matches!(term.feature, Feature::MoreOfTheSame | Feature::InSameStep);
        self.terms.iter().filter(is_own).map(|term| term.weight).sum()
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.terms.iter().any(|term| term.feature == feature)
    }

    /// Every term in words, from the one that counts most for the evidence to the one that counts most against it.
    pub fn reasons(&self) -> Vec<String> {
        let mut terms: Vec<&Term> = self.terms.iter().collect();
        terms.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        terms.iter().map(|term| term.feature.entry().1.replacen("{}", &term.subject, 1)).collect()
    }
}
