//! Limits, on both sides.

use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use whyred_parser::NoticeKind;
use whyred_parser::internal::{Bytes, Options, explain, explain_now, gather, limits};

use crate::support::*;

fn nested(depth: usize) -> whyred_parser::Build {
    parse("section_start:1770000000:a\r\n".repeat(depth.max(2)))
}

#[test]
fn steps_nest_up_to_the_limit_and_lie_flat_past_it() {
    let limited = |build: &whyred_parser::Build| build.notices.iter().any(|notice| notice.kind == NoticeKind::Limit);
    let (at, past) = (nested(limits::DEPTH), nested(5000));
    assert_eq!((at.steps.last().unwrap().depth, limited(&at)), (limits::DEPTH - 1, false));
    assert_eq!((past.steps.len(), past.steps.last().unwrap().depth, limited(&past)), (5000, limits::DEPTH - 1, true));
}

#[test]
fn a_log_over_the_limit_is_refused_before_it_is_read() {
    struct Endless(u64);
    impl Bytes for Endless {
        fn size(&self) -> u64 {
            self.0
        }
        fn read_at(&self, _: u64, buffer: &mut [u8]) -> std::io::Result<usize> {
            buffer.fill(b'\n');
            Ok(buffer.len())
        }
    }
    // The first chunk shows whether the reading has begun.
    let start = |size| {
        let input = gather(vec![("".into(), Rc::new(Endless(size)))]).unwrap().remove(0);
        let loading = std::pin::pin!(explain(input, Options::default(), async |_| std::future::pending().await));
        loading.poll(&mut Context::from_waker(Waker::noop())).map(|log| log.err().unwrap().to_string())
    };
    assert_eq!(start(limits::LOG_BYTES), Poll::Pending);
    assert_eq!(start(limits::LOG_BYTES + 1), Poll::Ready("it is over the limit of 8 GiB for a log".into()));
}

#[test]
fn a_zip_may_hold_so_many_files_and_no_more() {
    let names: Vec<String> = (0..=limits::FILES).map(|number| format!("f{number}")).collect();
    let inputs = |count: usize| {
        gather(vec![(
            "".into(),
            Rc::new(zip(&names[..count].iter().map(|name| (name.as_str(), &b""[..])).collect::<Vec<_>>())),
        )])
        .unwrap()
    };
    assert_eq!(inputs(limits::FILES).len(), limits::FILES);
    let refused = explain_now(inputs(limits::FILES + 1).remove(0), Options::default());
    assert_eq!(refused.err().unwrap().to_string(), "it is over the limit of 20,000 files");
}
