//! What the targets share: reading a file as the page does, and checking what must hold for any.

use std::io::Write;
use std::rc::Rc;

use whyred_parser::Build;
use whyred_parser::internal::{Loader, ShareOptions, Source, UserRules, gather, make_link};

/// Reads `bytes` and shows their rows. With `shares`, it makes a link too, which takes far longer.
pub fn open(bytes: &[u8], shares: bool) -> Option<Build> {
    let input = gather(vec![("input".into(), Rc::new(bytes.to_vec()))]).ok()?.into_iter().next()?;
    let (mut loader, mut kept) = (Loader::new(input, &UserRules::default()).ok()?, Vec::new());
    while loader.step(&mut |text| Ok(kept.write_all(text)?)).ok()? {}
    let build = loader.finish().ok()?;
    let text: Rc<dyn Source> = loader.original().unwrap_or(Rc::new(kept));
    let (index, rows) = (loader.index(), 0..build.source.rows.min(2000));
    let shown = index.show(std::slice::from_ref(&rows), None, false, &|range| text.read_range(range)).unwrap();
    assert!(shown.iter().map(|row| row.place.row).eq(rows), "the viewer and the parser disagree on the rows");
    assert!(build.steps.iter().enumerate().all(|(at, step)| step.parent < Some(at)));
    assert!(build.findings.iter().all(|it| it.step < Some(build.steps.len()) && it.first <= it.last));
    if shares {
        make_link(&build, &ShareOptions::default(), index, &|range| text.read_range(range)).unwrap();
    }
    Some(build)
}
