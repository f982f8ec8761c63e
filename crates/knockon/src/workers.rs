//! Where the servers run operations: off the async threads, a few at a time.

use knockon_engine::{Error, Result};
use tokio::sync::Semaphore;

/// Each operation holds a graph of its own and is parallel inside, so more would only cost memory.
pub const AT_ONCE: usize = 4;

static TURNS: Semaphore = Semaphore::const_new(AT_ONCE);

/// Work whose caller leaves before its turn is never started. A panic becomes an error.
pub async fn run<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let turn = TURNS.acquire().await;
    let done = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        work()
    });
    done.await.unwrap_or_else(|_| Err(internal_error()))
}

pub fn internal_error() -> Error {
    Error::new(
        "INTERNAL_SERVER_ERROR",
        "knockon met a fault of its own",
        "report it, with the server's log",
    )
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
    use std::time::Duration;

    use super::*;

    #[tokio::test]
    async fn a_panic_is_an_error_and_gives_its_turn_back() {
        for _ in 0..=AT_ONCE {
            let error = run::<()>(|| panic!("on purpose")).await.unwrap_err();
            assert_eq!(error.code, "INTERNAL_SERVER_ERROR");
        }
        assert_eq!(run(|| Ok(1)).await.unwrap(), 1);
    }

    #[tokio::test]
    async fn only_a_few_run_at_once() {
        static RUNNING: AtomicUsize = AtomicUsize::new(0);
        let count = || {
            RUNNING.fetch_add(1, SeqCst);
            std::thread::sleep(Duration::from_millis(2));
            Ok(RUNNING.fetch_sub(1, SeqCst))
        };
        for seen in futures_util::future::join_all((0..64).map(|_| run(count))).await {
            assert!(seen.unwrap() <= AT_ONCE);
        }
    }
}
