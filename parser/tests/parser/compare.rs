//! Two recipes, two folders, and a log against a passing run.

use proptest::prelude::*;
use serde_json::{Value, json};
use whyred_parser::internal::{Change, Comparison, Opened, Shared, Subject, Word, open_link};

use crate::support::*;

/// A step of a recipe that is made up.
#[derive(Clone, Debug)]
struct Node {
    title: String,
    command: Vec<String>,
    children: Vec<Node>,
}

fn leaf(title: &str, command: &[&str]) -> Node {
    Node { title: title.into(), command: command.iter().map(|word| word.to_string()).collect(), children: Vec::new() }
}

/// As an engine writes it: a second step of one name is numbered.
fn expectation(nodes: &[Node]) -> String {
    fn write(nodes: &[Node], parent: &str, level: usize, steps: &mut Vec<Value>) {
        for (at, node) in nodes.iter().enumerate() {
            let number = 1 + nodes[..at].iter().filter(|earlier| earlier.title == node.title).count();
            let name = format!("{parent}{}{}", node.title, if number > 1 { format!(" ({number})") } else { "".into() });
            let annotations: Vec<String> =
                (level > 0).then(|| format!("@@@STEP_NEST_LEVEL@{level}@@@")).into_iter().collect();
            steps.push(json!({"cmd": node.command, "name": name, "~followup_annotations": annotations}));
            write(&node.children, &format!("{name}."), level + 1, steps);
        }
    }
    let mut steps = Vec::new();
    write(nodes, "", 0, &mut steps);
    steps.push(json!({"name": "$result"}));
    format!("{:#}", json!(steps))
}

fn diff(before: &[Node], after: &[Node]) -> Comparison {
    compare(expectation(before), expectation(after))
}

/// Each change but for renumbering, with the step's title less its number.
fn changes(comparison: &Comparison) -> Vec<(Change, String)> {
    let change =
        |step: &whyred_parser::internal::StepPair| Some((step.change()?, step.title.split(" (").next()?.into()));
    comparison.cases[0].steps.iter().filter_map(change).filter(|change| change.0 != Change::Renumbered).collect()
}

/// Titles repeat, but no two commands are alike.
fn recipes() -> impl Strategy<Value = Vec<Node>> {
    let title = || prop::sample::select(vec!["fetch", "compile", "test", "upload"]);
    prop::collection::vec((title(), prop::collection::vec(title(), 0..4)), 3..9).prop_map(|shapes| {
        let step = |title: &str, id: String| {
            leaf(title, &[&format!("tool{id}"), &format!("--in={id}"), &format!("--out={id}")])
        };
        let node = |(at, (title, children)): (usize, (&str, Vec<&str>))| {
            let children: Vec<Node> =
                children.iter().zip(0..).map(|(title, n)| step(title, format!("{at}-{n}"))).collect();
            if children.is_empty() {
                step(title, at.to_string())
            } else {
                Node { children, ..leaf(&format!("phase {at}"), &[]) }
            }
        };
        shapes.into_iter().enumerate().map(node).collect()
    })
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn one_edit_is_reported_as_exactly_that(before in recipes(), sort in 0..8, picks: [prop::sample::Index; 3], is_nested: bool) {
        let mut after = before.clone();
        let top = picks[0].index(after.len());
        let siblings = if is_nested && after[top].children.len() > 1 { &mut after[top].children } else { &mut after };
        let at = picks[1].index(siblings.len());
        let node = siblings[at].clone();
        let all = |change: Change| [&node].into_iter().chain(&node.children).map(|it| (change, it.title.clone())).collect::<Vec<_>>();
        let expected = match sort {
            0 => {
                siblings.insert(at, leaf("test", &["another", "tool"]));
                vec![(Change::Added, "test".to_string())]
            }
            1 => {
                siblings.remove(at);
                all(Change::Removed)
            }
            2 => {
                siblings[at].title = "new name".into();
                vec![(Change::Renamed, "new name".into())]
            }
            3 if !node.command.is_empty() => {
                siblings[at].command.push("--flag".into());
                vec![(Change::Changed, node.title.clone())]
            }
            4 => {
                // Two neighbours that change places may be read either way.
                let to = picks[2].index(siblings.len());
                prop_assume!(to.abs_diff(at) > 1);
                siblings.remove(at);
                siblings.insert(to, node.clone());
                vec![(Change::Moved, node.title.clone())]
            }
            5 => {
                siblings[at] = Node { children: vec![node.clone()], ..leaf("wrapper", &[]) };
                vec![(Change::Added, "wrapper".into()), (Change::Moved, node.title.clone())]
            }
            6 if !node.children.is_empty() => {
                siblings.insert(at, Node { children: vec![leaf("test", &["another", "tool"])], ..node.clone() });
                vec![(Change::Added, node.title.clone()), (Change::Added, "test".into())]
            }
            _ => Vec::new(),
        };
        prop_assert_eq!(changes(&diff(&before, &after)), expected);
    }
}

fn text(words: Vec<Word>) -> String {
    words.into_iter().map(|(Word::Plain(text) | Word::Quoted(text))| text).collect()
}

fn folders(sides: [Vec<(String, String)>; 2]) -> Result<Comparison, String> {
    compare_folders(
        sides.map(|files| files.into_iter().map(|(name, text)| file(&format!("checkout/{name}"), text)).collect()),
    )
}

/// Twenty cases get a flag, one of them a secret too; one case is added, one removed and one renamed.
fn two_checkouts() -> Comparison {
    let case = |name: &str, flags: &[&str]| {
        let steps = [leaf("fetch", &["git", "fetch", name]), leaf("compile", &[&["ninja"], flags].concat())];
        (format!("recipes/build.expected/{name}.json"), expectation(&steps))
    };
    let numbered = |flags: &'static [&'static str]| (0..19).map(move |number| case(&format!("case{number}"), flags));
    let rest = [case("same", &[]), ("README.md".into(), "Recipes".into()), ("infra/config.json".into(), "{}".into())];
    let before: Vec<_> =
        numbered(&[]).chain(rest.clone()).chain([case("odd", &[]), case("gone", &[]), case("first", &[])]).collect();
    let mut after: Vec<_> = numbered(&["--flag"]).chain(rest).chain([case("come", &["-j"])]).collect();
    after.push(case("odd", &["--token", "s3cr3t-value-1234"]));
    after.push(("recipes/build.expected/second.json".into(), case("first", &[]).1));
    folders([before, after]).unwrap()
}

#[test]
fn across_folders_the_rare_changes_come_first_and_the_common_one_is_one_row() {
    let comparison = two_checkouts();
    let leading: Vec<String> =
        comparison.leading_cases().map(|case| format!("{} {}", case.path(), text(case.sentence()))).collect();
    assert_eq!(
        leading.join("\n").replace("recipes/build.expected/", ""),
        "come.json added\ngone.json removed\nsecond.json renamed from first.json"
    );
    let groups: Vec<String> = comparison.groups.iter().map(|group| text(group.sentence(Subject::Folders))).collect();
    assert_eq!(groups, ["--token s3cr3t-value-1234 added to compile in 1 case", "--flag added to compile in 19 cases"]);
    assert_eq!(comparison.remarks(), ["1 case unchanged", "4 other files skipped"]);
}

#[test]
fn what_cannot_be_compared_says_why() {
    let recipe = expectation(&[leaf("a", &["x"]), leaf("b", &["y"])]);
    let refusal = |before: &str, after: &str| compare_files(before.into(), after.into()).err().unwrap();
    assert_eq!(refusal(&recipe, "make: done\n"), "cannot compare: input is a recipe expectation, and input is a log");
    assert!(refusal(&recipe, &recipe[..recipe.len() * 2 / 3]).starts_with("cannot compare: input: it is not whole"));
    let one = |name: &str, text: &str| vec![(name.to_string(), text.to_string())];
    assert_eq!(
        folders([one("a.txt", "a"), vec![]]).unwrap_err(),
        "cannot compare old and new: neither holds a recipe expectation; for folders of logs, use a triage"
    );
    let broken = folders([one("a.expected/b.json", &recipe), one("a.expected/b.json", "[{\"cmd\": [")]);
    assert!(broken.unwrap_err().starts_with("cannot compare a.expected/b.json in new: the JSON"));
}

#[test]
fn cases_pair_by_their_whole_path_and_a_renamed_one_may_have_changed() {
    let recipe = |flag: &str| expectation(&["a", "b"].map(|name| leaf(name, &["tool", "run", "-v", "-j", name, flag])));
    let one = |name: &str, text: String| vec![(name.to_string(), text)];
    let comparison = folders([one("a.expected/x.json", recipe("--old")), one("b.expected/x.json", recipe("--new"))]);
    assert_eq!(comparison.unwrap().summary(), "1 case renamed");
    let conflict = format!("<<<<<<< ours\n{}\n=======\n", recipe(""));
    let refusal = folders([one("a.expected/x.json", recipe("")), one("a.expected/x.json", conflict)]).unwrap_err();
    assert!(refusal.starts_with("cannot compare a.expected/x.json in new: it is no recipe expectation"), "{refusal}");
}

#[test]
fn the_same_value_of_two_flags_is_two_changes() {
    let recipe =
        |goma: &str, lto: &str| [leaf("compile", &["gn", "--goma", goma, "--lto", lto])].map(|it| expectation(&[it]));
    let side = |cases: [[String; 1]; 2]| {
        cases.into_iter().zip(0..).map(|([text], at)| (format!("r.expected/{at}.json"), text)).collect()
    };
    let comparison =
        folders([side([recipe("on", "on"), recipe("on", "on")]), side([recipe("off", "on"), recipe("on", "off")])]);
    let groups =
        comparison.unwrap().groups.iter().map(|group| text(group.sentence(Subject::Recipes))).collect::<Vec<_>>();
    assert_eq!(groups, ["--goma on became --goma off in compile", "--lto on became --lto off in compile"]);
}

fn markdown(comparison: &Comparison) -> String {
    share_comparison(comparison, 2000).0.markdown
}

fn all_that_is_shared(comparison: &Comparison) -> String {
    let linked = share_comparison(comparison, 2000).1;
    linked.texts().concat() + &markdown(comparison)
}

#[test]
fn a_secret_goes_although_what_marks_it_is_out_of_sight() {
    let secret = ["open", "sesame"].concat();
    let recipe = |words: &[&str], value: &str| {
        let command = [words, &[value]].concat();
        let property = format!("@@@SET_BUILD_PROPERTY@args@{}@@@", json!(command));
        json!([{"name": "a", "cmd": command, "~followup_annotations": [property]}, {"name": "$result"}]).to_string()
    };
    let changed = |words: &[&str], values: [&str; 2]| compare(recipe(words, values[0]), recipe(words, values[1]));
    for comparison in [
        changed(&["up", "--password", &secret, "--zone"], ["east", "west"]),
        changed(&["docker", "login", "host", "-u", "ci", "-p"], ["west", &secret]),
        changed(&["up", "--password"], ["west", &secret]),
    ] {
        assert!(comparison.texts().concat().contains(&secret));
        let shared = all_that_is_shared(&comparison);
        assert!(shared.contains("arguments") && !shared.contains(&secret), "{shared}");
    }
    let run = |number: &str| format!("export DB_PASSWORD={secret}-{number}\nusing kit-{number}\n").into_bytes();
    let shared = all_that_is_shared(&against(run("1.2.3"), run("1.2.4")).1.comparison);
    assert!(shared.contains("kit") && !shared.contains(&secret), "{shared}");
}

#[test]
fn a_link_has_every_changed_step_before_any_edit_and_markdown_has_more() {
    let recipe = |seed: u64| {
        let noise = |at: u64| (at + seed).wrapping_mul(0x9e37_79b9_7f4a_7c15).to_string().repeat(3);
        let names = (0..200).map(|at| (format!("v{at}"), json!(noise(at)))).collect::<serde_json::Map<_, _>>();
        let result = json!({"name": "$result", "jsonResult": names});
        json!([{"name": "big", "cmd": ["a"], "env": names}, {"name": "small", "cmd": ["b", seed.to_string()]}, result])
            .to_string()
    };
    let comparison = compare(recipe(0), recipe(1000));
    let linked = share_comparison(&comparison, 2000).1;
    assert_eq!(changes(&linked), [(Change::Changed, "big".into()), (Change::Changed, "small".into())]);
    assert!(linked.cases[0].has_new_result() && linked.tally.omitted > 100);
    assert!(markdown(&comparison).contains("variable v10:"));
}

#[test]
fn a_shared_context_differs_only_where_it_changed() {
    let recipe = |realms: [&str; 3]| {
        let step = |(realm, name): (&str, &str)| json!({"cmd": [name], "name": name, "luci_context": {"realm": realm}});
        realms.into_iter().zip(["a", "b", "c"]).map(step).collect::<Value>().to_string()
    };
    let comparison = compare(recipe(["ci", "ci", "try"]), recipe(["ci", "try", "try"]));
    assert_eq!(changes(&comparison), [(Change::Changed, "b".into())]);
}

#[test]
fn a_comparisons_link_fits_leaks_nothing_and_says_what_it_left_out() {
    let comparison = two_checkouts();
    for (max_length, is_whole) in [(500, false), (4000, true)] {
        let (Shared { url, .. }, linked) = share_comparison(&comparison, max_length);
        assert!(url.len() <= max_length && (linked.tally.omitted == 0) == is_whole);
        assert_eq!((linked.summary(), linked.groups.len()), (comparison.summary(), 2));
        assert!(!(linked.texts().concat() + &markdown(&comparison)).contains("s3cr3t"));
        let Ok(Opened::Comparison(cut)) = open_link(&url[..url.len() - 30]) else { panic!("{url}") };
        assert!(cut.summary() == comparison.summary() && cut.tally.omitted > 0);
    }
}

#[test]
fn a_passing_run_clears_what_it_has_too_and_shows_what_is_new() {
    let [green, red] =
        ["green.log", "red.log"].map(|name| text_of(&format!("tests/fixtures/runs/{name}")).into_bytes());
    assert!(parse(red.clone()).findings[0].text.contains("optional plugin"));
    let (build, contrast) = against(green, red);
    let cleared = build.findings.iter().find(|it| it.text.contains("optional plugin")).unwrap();
    assert!(build.findings[0].text.contains("np.float_"));
    assert!(cleared.reasons.contains(&"The passing run has this line too.".into()));
    let news = &contrast.comparison.news;
    assert_eq!(news.versions, [("numpy".into(), ["1.26.4".into(), "2.0.0".into()])]);
    assert!(news.warnings.iter().map(|warning| &warning.1).eq(["plot.py:3: FutureWarning: the default will change"]));
    assert_eq!(news.new_lines, 3);
    let slower = contrast.comparison.cases[0].steps.iter().filter(|step| step.slowdown().is_some());
    assert!(slower.map(|step| &step.title).eq(["Run pip install -r requirements.txt"]));
}
