//! Drives [`History`] as a browser and a user would, and checks it against a plain list of what each entry showed.

use proptest::prelude::*;

use super::*;

#[derive(Clone, Copy, Debug)]
enum Deed {
    OpenLog,
    OpenList,
    OpenFromList,
    /// The reading that is under way ends.
    Finish,
    Fail,
    Select,
    TypeAddress,
    ChangeRules,
    ClickLogo,
    Back,
    Forward,
    Reload,
}

/// A model of a browser tab. Documents with an odd id are lists.
struct Tab {
    page: History,
    /// Each entry as the page wrote it, and the document that the user last saw in it.
    entries: Vec<(Entry, Option<DocumentId>)>,
    position: usize,
    workers: BTreeSet<DocumentId>,
    /// The documents whose files the page holds.
    held: BTreeSet<DocumentId>,
    documents: u64,
}

impl Tab {
    fn new() -> Self {
        let (page, workers, held) = Default::default();
        Self { page, entries: vec![(Entry::default(), None)], position: 0, workers, held, documents: 0 }
    }

    fn apply(&mut self, event: Event) {
        for effect in self.page.apply(event) {
            match effect {
                Effect::Push(entry) => self.add_entry(entry),
                Effect::Replace(entry) => self.entries[self.position] = (entry, self.page.shown.document()),
                Effect::Read(id) => _ = (self.workers.insert(id), self.held.insert(id)),
                Effect::Close(id) => assert!(self.workers.remove(&id)),
                Effect::Forget(id) => _ = self.held.remove(&id),
                Effect::Leave(_) | Effect::Resume => {}
            }
        }
    }

    fn add_entry(&mut self, entry: Entry) {
        self.position += 1;
        self.entries.truncate(self.position);
        self.entries.push((entry, self.page.shown.document()));
    }

    fn begin(&mut self, is_list: bool, reason: Reason) {
        self.documents += 2;
        self.apply(Event::Began(DocumentId(self.documents + u64::from(is_list)), reason));
    }

    fn finish(&mut self) {
        if let Some((id, _)) = self.page.loading {
            self.apply(Event::Ready(if id.0 % 2 == 1 { Shown::List(id) } else { Shown::Log(id) }));
        }
    }

    fn go(&mut self, position: usize) {
        if let Some(&(entry, _)) = self.entries.get(position) {
            self.position = position;
            self.apply(Event::Arrived(entry));
        }
    }

    fn act(&mut self, deed: Deed) {
        let (shows_log, shows_list) =
            (matches!(self.page.shown, Shown::Log(_)), matches!(self.page.shown, Shown::List(_)));
        match deed {
            Deed::OpenLog => self.begin(false, Reason::Given),
            Deed::OpenList => self.begin(true, Reason::Given),
            Deed::OpenFromList if shows_list => self.begin(false, Reason::Listed),
            Deed::Finish => self.finish(),
            Deed::Fail => self.apply(Event::GaveUp),
            Deed::Select if shows_log => self.apply(Event::Moved),
            Deed::TypeAddress if shows_log => {
                self.add_entry(Entry::default());
                self.apply(Event::Typed);
            }
            Deed::ChangeRules if shows_log || shows_list => {
                self.apply(Event::ListOutdated);
                self.begin(shows_list, Reason::Replacing);
            }
            Deed::ClickLogo => self.apply(Event::Closed),
            Deed::Back if self.position > 0 => self.go(self.position - 1),
            Deed::Forward => self.go(self.position + 1),
            Deed::Reload => {
                (self.page, self.workers, self.held) = Default::default();
                self.go(self.position);
            }
            _ => {}
        }
    }
}

fn deeds() -> impl Strategy<Value = Vec<Deed>> {
    use Deed::*;
    let starts = [OpenLog, OpenList, OpenFromList, OpenFromList, Select, TypeAddress, ChangeRules, ClickLogo];
    let all = [&starts[..], &[Finish; 6], &[Fail, Back, Back, Back, Forward, Forward, Reload]].concat();
    prop::collection::vec(prop::sample::select(all), 0..60)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_entry_shows_what_it_showed_and_nothing_else_is_held(deeds in deeds()) {
        let mut tab = Tab::new();
        for deed in deeds {
            tab.act(deed);
            let (entry, seen) = tab.entries[tab.position];
            prop_assert_eq!((tab.page.entry, entry.index as usize, entry.document), (entry, tab.position, seen));
            prop_assert!(tab.page.shown.document().is_none_or(|shown| Some(shown) == seen));
            prop_assert!(tab.workers == tab.page.open() && tab.workers.len() <= 3);
            let is_named = |id: &DocumentId| tab.entries.iter().any(|(entry, _)| entry.document == Some(*id));
            prop_assert!(tab.held.iter().all(|id| is_named(id) || tab.workers.contains(id)));
        }
        for position in (0..tab.entries.len()).rev() {
            tab.go(position);
            tab.finish();
            prop_assert_eq!(tab.page.shown.document(), tab.entries[position].1);
        }
    }
}

#[test]
fn bad_input_keeps_what_is_shown_and_makes_no_entry() {
    let mut tab = Tab::new();
    for deed in [Deed::OpenLog, Deed::Finish, Deed::OpenLog, Deed::Fail] {
        tab.act(deed);
    }
    assert_eq!((tab.page.shown, tab.entries.len()), (Shown::Log(DocumentId(2)), 2));
}

#[test]
fn a_list_is_not_read_again_on_the_way_back_from_one_of_its_builds() {
    let mut tab = Tab::new();
    for deed in [Deed::OpenList, Deed::Finish, Deed::OpenFromList, Deed::Finish, Deed::Back] {
        tab.act(deed);
    }
    assert_eq!((tab.page.shown, tab.page.loading), (Shown::List(DocumentId(3)), None));
}
