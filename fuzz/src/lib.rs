//! What the targets share: reading a file as the page does, and checking what must hold for any.

use std::rc::Rc;

use whyred_parser::Build;
use whyred_parser::internal::{
    Choices, Options, RowIndex, Secrets, ShareOptions, Shareable, explain_now, gather, save, share, survey,
};

/// Reads `bytes` and shows their rows. With `shares`, it redacts them and makes a link too, which takes far longer.
pub fn open(bytes: &[u8], shares: bool) -> Option<Build> {
    let input = gather(vec![("input".into(), Rc::new(bytes.to_vec()))]).ok()?.into_iter().next()?;
    let log = explain_now(input, Options::default()).ok()?;
    let (build, rows) = (&log.build, log.build.source.rows.min(2000));
    let shown = log.text.show(&[RowIndex(0)..RowIndex(rows)], None, Default::default()).unwrap();
    assert!(shown.iter().map(|row| row.place.row).eq(0..rows), "the viewer and the parser disagree on the rows");
    assert!(build.steps.iter().enumerate().all(|(at, step)| step.parent < Some(at)));
    assert!(build.findings.iter().all(|it| it.step < Some(build.steps.len()) && it.first <= it.last));
    if shares {
        let secrets = pollster::block_on(survey(&log, &Secrets::default(), async || {})).unwrap();
        share(Shareable::Log(&log), &secrets, &ShareOptions::default()).unwrap();
        pollster::block_on(save(&log, &secrets, &Choices::default(), async |_| Ok(()))).unwrap();
    }
    Some(log.build)
}
