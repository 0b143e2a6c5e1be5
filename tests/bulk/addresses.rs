//! Names that have several addresses.

use std::{
    fs,
    net::SocketAddr,
    sync::{Arc, Mutex},
};

use sudokud::{
    client::{Builder, Client, Job},
    proto::SolveOptions,
};
use tempfile::TempDir;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use crate::{
    common::{
        Daemon,
        boards::{EASY, EASY_SOLUTION},
        calls::board,
    },
    file, in_time,
    proxies::{Absent, Balancer},
};

/// What every name stands for.
#[derive(Clone, Default)]
struct Records(Arc<Mutex<Vec<SocketAddr>>>);

impl Records {
    fn set(&self, addresses: &[&str]) {
        *self.0.lock().unwrap() = addresses.iter().map(|it| it.parse().unwrap()).collect();
    }

    fn client(&self, url: &str) -> Builder {
        let records = self.clone();
        Client::builder(url).resolver(move |_, _| Ok(records.0.lock().unwrap().clone()))
    }
}

fn one_board(client: &Client) -> Job {
    client.solve(tokio_stream::iter([board(EASY)]), SolveOptions::default())
}

#[tokio::test]
async fn a_job_takes_up_new_addresses_and_lets_go_of_those_that_vanish() {
    let daemons = [(); 3].map(|()| Daemon::start(&[]));
    let fronts = daemons.each_ref().map(|daemon| Balancer::of(&[daemon]));
    let [first, second, third] = fronts.each_ref().map(|front| front.address.as_str());
    let solved = |nth: usize| daemons[nth].metric("sudokud_boards_total", &[]);
    let records = Records::default();
    records.set(&[first, second]);
    let client = records.client("daemons.test:1").build().unwrap();
    let (sender, boards) = mpsc::channel(1);
    let mut job = client.solve(ReceiverStream::new(boards), SolveOptions::default());
    let mut work_until = async |holds: &dyn Fn() -> bool| {
        while !holds() {
            sender.send(board(EASY)).await.unwrap();
            assert_eq!(job.next().await.unwrap().unwrap().solution, EASY_SOLUTION);
        }
    };

    in_time(work_until(&|| solved(0) > 0.0 && solved(1) > 0.0)).await;
    records.set(&[second, third]);
    in_time(work_until(&|| solved(2) > 0.0 && fronts[0].open() == 0)).await;
    let (gone, before) = (solved(0), solved(2));
    in_time(work_until(&|| solved(2) > before + 20.0)).await;
    assert_eq!((solved(0), job.resent()), (gone, 0));
}

#[tokio::test]
async fn a_dead_or_silent_address_does_not_hold_up_a_job() {
    let (daemon, dead) = (Daemon::start(&[]), Absent::new());
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let records = Records::default();
    let (dead, silent) = (dead.address().to_string(), silent.local_addr().unwrap().to_string());
    records.set(&[&dead, &silent, &daemon.address]);
    let mut job = one_board(&records.client("localhost:1").build().unwrap());
    assert_eq!(in_time(job.next()).await.unwrap().unwrap().solution, EASY_SOLUTION);
    assert_eq!((in_time(job.next()).await.unwrap(), job.resent()), (None, 0));

    records.set(&[&dead]);
    let mut job = one_board(&records.client("localhost:1").build().unwrap());
    let error = in_time(job.next()).await.unwrap_err().to_string();
    assert!(error.starts_with("cannot reach a daemon: http://localhost:1: "), "{error}");
}

#[tokio::test]
async fn tls_checks_the_name_and_not_the_address() {
    let folder = TempDir::new().unwrap();
    let own = rcgen::generate_simple_self_signed(["daemons.test".into()]).unwrap();
    let certificate = file(&folder, "own.pem", &own.cert.pem());
    let key = file(&folder, "own.key", &own.signing_key.serialize_pem());
    let daemon = Daemon::start(&["--tls-cert", &certificate, "--tls-key", &key]);
    let records = Records::default();
    records.set(&[&daemon.address]);
    let job = |url| {
        one_board(
            &records.client(url).ca_certificate(fs::read(&certificate).unwrap()).build().unwrap(),
        )
    };
    assert!(in_time(job("daemons.test:1").next()).await.unwrap().is_some());
    let error = in_time(job("other.test:1").next()).await.unwrap_err().to_string();
    assert!(error.contains("not valid for name \"other.test\""), "{error}");
}
