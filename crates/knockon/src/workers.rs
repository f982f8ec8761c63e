//! Where the servers run operations: off the async threads, a few at a time.

use std::sync::Arc;

use knockon_engine::registry::{Effect, Operation};
use knockon_engine::{Error, Result};
use knockon_model::Progress;
use tokio::sync::Semaphore;

/// Each operation holds a graph of its own and is parallel inside, so more would only cost memory.
const AT_ONCE: usize = 4;
/// For both lanes.
pub const THREADS: usize = 2 * AT_ONCE;

static QUICK_TURNS: Semaphore = Semaphore::const_new(AT_ONCE);
static SLOW_TURNS: Semaphore = Semaphore::const_new(AT_ONCE);

#[derive(Clone, Copy)]
pub enum Lane {
    Quick,
    /// Waits minutes for a model, which must not hold up other questions.
    Slow,
}

impl Lane {
    pub fn of(operation: &Operation) -> Self {
        if operation.effect == Effect::Generates { Self::Slow } else { Self::Quick }
    }
}

/// Work whose caller leaves is cancelled, or never started. A panic becomes an error.
pub async fn run<T: Send + 'static>(
    lane: Lane,
    progress: Arc<Progress>,
    work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
) -> Result<T> {
    let turns = match lane {
        Lane::Quick => &QUICK_TURNS,
        Lane::Slow => &SLOW_TURNS,
    };
    progress.begin("Waiting for other calls", 0);
    let turn = turns.acquire().await;
    progress.begin("Working", 0);
    let _caller = CancelOnDrop(progress.clone());
    let done = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        work(&progress)
    });
    done.await.unwrap_or_else(|_| Err(internal_error()))
}

struct CancelOnDrop(Arc<Progress>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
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

    async fn run<T: Send + 'static>(work: fn() -> Result<T>) -> Result<T> {
        super::run(Lane::Quick, Arc::default(), move |_| work()).await
    }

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
