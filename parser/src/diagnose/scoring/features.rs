//! The table of weights. A score is a sum of features, and each has the words in which "Why?" shows it.

/// Declares each feature with its weight and its words, in which `{}` stands for a step's name or for a number.
macro_rules! features {
    ($($name:ident = $weight:literal, $words:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum Feature {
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
    // These describe the block's message. A block that no rule is sure of is scored by the fitted model instead.
    UsersRule = 12.0, "It matches one of your own rules.";
    Exhaustion = 8.0, "Running out of what the build needs makes whatever comes next fail.";
    ToolReport = 6.0, "This is how a tool reports a failure.";
    NoReport = -1.0, "No rule is sure of it, so it ranks below a tool's own report.";
    OnlySumsUp = -2.0, "It says that something failed, but not why.";
    OnlyExitCode = -3.5, "It says no more than that a command failed.";
    OnlyRelays = -4.0, "It only passes on that another program failed.";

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
    InPassedStepBesideFailed = -3.5, "It is in \"{}\", which did not fail.";
    GuessInPassedStep = -3.0, "Only a tool's own report outweighs that its step passed.";
    InPassedStep = -2.0, "It is in \"{}\", which did not fail.";
    OutsideFailedSteps = 0.0, "It is outside the steps that failed.";
    AfterEarlierFailure = -2.0, "An earlier step had already failed.";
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

/// The features of one piece of evidence.
#[derive(Default)]
pub(crate) struct Score {
    pub total: f32,
    terms: Vec<Term>,
}

struct Term {
    /// This is `None` for a term of the fitted model.
    feature: Option<Feature>,
    weight: f32,
    words: String,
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
        self.terms.push(Term { feature: Some(feature), weight, words: feature.entry().1.replacen("{}", subject, 1) });
    }

    /// Adds a term of the fitted model.
    pub fn add_fitted(&mut self, weight: f32, words: String) {
        if weight != 0.0 {
            self.total += weight;
            self.terms.push(Term { feature: None, weight, words });
        }
    }

    /// Gives the total without the penalties for resembling a better finding, which say nothing of this one's merit.
    pub fn before_variety(&self) -> f32 {
        let is_own = |term: &&Term| {
            !matches!(term.feature, Some(Feature::MoreOfTheSame | Feature::InSameStep | Feature::BesideReport))
        };
        self.terms.iter().filter(is_own).map(|term| term.weight).sum()
    }

    pub fn before_fitted(&self) -> f32 {
        self.terms
            .iter()
            .filter(|term| term.feature.is_some_and(|it| it != Feature::NoReport))
            .map(|term| term.weight)
            .sum()
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.terms.iter().any(|term| term.feature == Some(feature))
    }

    /// Every term in words, from the one that counts most for the evidence to the one that counts most against it.
    pub fn reasons(&self) -> Vec<String> {
        let mut terms: Vec<&Term> = self.terms.iter().collect();
        terms.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        terms.iter().map(|term| term.words.clone()).collect()
    }
}
