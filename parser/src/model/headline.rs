//! The verdict in words, the same in the page, the terminal and Markdown.

use super::{Blame, Build, Finding, Notice, NoticeKind, Status, words};

/// The words that state a build's verdict.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Headline {
    /// The outcome, such as "Failed" or "This case expects: failure".
    pub outcome: String,
    /// Remarks on the outcome, such as "after 7 h 46 min" or "judging by the log".
    pub qualifiers: Vec<String>,
    /// This says why the build is not called a success, or that the cause may not be in this log at all.
    pub caveat: Option<String>,
}

impl Build {
    /// The verdict in words.
    #[doc(hidden)]
    pub fn headline(&self) -> Headline {
        let verdict = &self.verdict;
        let outcome = match verdict.status {
            status if verdict.expected => format!("This case expects: {}", status.name().replace('_', " ")),
            Status::Unknown if verdict.partial && self.findings.is_empty() => "No failure in this part".into(),
            Status::Success => "Passed".into(),
            Status::Failure => "Failed".into(),
            Status::InfraFailure => "Infrastructure failure".into(),
            Status::Canceled => "Canceled".into(),
            _ => "Status unknown".into(),
        };
        let mut qualifiers: Vec<String> = verdict.word.iter().cloned().collect();
        if let Some(ms) = verdict.duration_ms {
            let link = if verdict.status == Status::Success { "in" } else { "after" };
            qualifiers.push(format!("{link} {}", words::duration(ms)));
        }
        if verdict.inferred && verdict.status != Status::Unknown {
            qualifiers.push("judging by the log".into());
        }
        let cut = self.notices.iter().any(|notice| notice.kind == NoticeKind::Truncated);
        let weak = self.findings.first().is_none_or(|finding| finding.tentative);
        let lacks_cause = cut && weak && verdict.status.is_failure() && !verdict.expected;
        let doubt = self.notices.iter().find(|notice| notice.kind == NoticeKind::Doubt).map(|it| it.text.clone());
        let caveat = doubt.or(lacks_cause.then(|| "The cause is probably in the missing part of the log.".into()));
        Headline { outcome, qualifiers, caveat }
    }

    /// The notices that the headline does not show already.
    #[doc(hidden)]
    pub fn remarks(&self) -> impl Iterator<Item = &Notice> {
        let caveat = self.notices.iter().position(|notice| notice.kind == NoticeKind::Doubt);
        self.notices.iter().enumerate().filter(move |&(at, _)| Some(at) != caveat).map(|(_, notice)| notice)
    }

    /// The first finding, and each other sure one that tells of another cause.
    #[doc(hidden)]
    pub fn distinct_causes(&self) -> Vec<&Finding> {
        let without_numbers = |finding: &Finding| finding.summary_parts().0.replace(char::is_numeric, "");
        let mut causes: Vec<&Finding> = self.findings.first().into_iter().collect();
        for finding in self.findings.iter().skip(1).filter(|it| it.consequence_of.is_none()) {
            let is_worth_telling = !finding.tentative || causes[0].tentative;
            if is_worth_telling && causes.iter().all(|known| without_numbers(known) != without_numbers(finding)) {
                causes.push(finding);
            }
        }
        causes
    }

    /// The commit, who started the job and on which machine, as far as they are known.
    #[doc(hidden)]
    pub fn provenance(&self) -> Vec<String> {
        let mut facts: Vec<String> = self.commit.iter().flat_map(|commit| commit.facts(8)).collect();
        facts.extend(self.job.started_by.iter().map(|who| format!("started by {who}")));
        facts.extend(self.job.machine.iter().map(|machine| format!("on {machine}")));
        facts
    }

    /// The findings that the finding at `index` explains.
    #[doc(hidden)]
    pub fn consequences(&self, index: usize) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(move |finding| finding.consequence_of == Some(index))
    }
}

impl Finding {
    /// The kind of a finding that says no more than that a command failed.
    pub(crate) const COMMAND_FAILED: &str = "command-failed";
    /// In a summary, this stands between the message and the test or the place.
    pub(crate) const SUBJECT_SEPARATOR: &str = " — ";

    /// Whether it says no more than that a command failed. As a consequence, such a finding is not worth showing.
    #[doc(hidden)]
    pub fn only_names_command(&self) -> bool {
        self.kind == Self::COMMAND_FAILED
    }

    /// Splits the summary into its message, and the test or the place if it names one.
    #[doc(hidden)]
    pub fn summary_parts(&self) -> (&str, Option<&str>) {
        self.summary
            .rsplit_once(Self::SUBJECT_SEPARATOR)
            .map_or((&self.summary, None), |(message, subject)| (message, Some(subject)))
    }

    /// Gives the title, such as "Disk full", or "Possible cause (disk full)" if the finding is tentative.
    #[doc(hidden)]
    pub fn label(&self) -> String {
        if self.tentative { format!("Possible cause ({})", self.title.to_lowercase()) } else { self.title.clone() }
    }

    /// Gives remarks on the finding, such as "15 times" or "a fault of the infrastructure".
    #[doc(hidden)]
    pub fn qualifiers(&self) -> Vec<String> {
        let times = (self.count > 1).then(|| format!("{} times", words::number(self.count)));
        let blame = match self.blame {
            Blame::Code => Some("a fault in the code"),
            Blame::Infra => Some("a fault of the infrastructure"),
            Blame::Unknown => None,
        };
        let novelty = self.novelty.map(|it| it.words().to_string());
        novelty.into_iter().chain(times).chain(blame.map(String::from)).collect()
    }
}
