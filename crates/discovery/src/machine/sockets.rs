//! The TCP sockets that listen, and the processes they belong to.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

use listeners::{Protocol, SocketState};

use super::Instance;
use crate::Endpoint;
use crate::evidence::LISTENING_SOCKET;

/// Each address, with the pid of its process if the system tells it.
pub type Listening = BTreeMap<SocketAddr, Option<u32>>;

pub fn read() -> Result<Listening, String> {
    let all = listeners::get_all()
        .map_err(|error| format!("cannot list the listening sockets: {error}"))?;
    let mut listening = Listening::new();
    // `listeners` leaves out the sockets whose process it may not look into.
    if cfg!(target_os = "linux") {
        for path in ["/proc/net/tcp", "/proc/net/tcp6"] {
            let table = std::fs::read_to_string(path).unwrap_or_default();
            listening.extend(table.lines().filter_map(listening_address).map(|at| (at, None)));
        }
    }
    for one in all {
        if one.protocol == Protocol::TCP && one.state == SocketState::Listen {
            listening.insert(one.socket, Some(one.process.pid));
        }
    }
    Ok(listening)
}

/// Gives each instance its port. One that has several becomes an instance for each.
pub fn attach(instances: &mut Vec<Instance>, listening: &Listening) {
    let numbered = instances.iter().enumerate();
    let owners: BTreeMap<u32, usize> =
        numbered.flat_map(|(at, owner)| owner.pids.iter().map(move |&pid| (pid, at))).collect();
    let mut ports: BTreeMap<(u16, Option<usize>), Vec<SocketAddr>> = BTreeMap::new();
    for (socket, pid) in listening {
        let owner = pid.and_then(|pid| owners.get(&pid).copied());
        ports.entry((socket.port(), owner)).or_default().push(*socket);
    }

    let with_ports: BTreeSet<usize> = ports.keys().filter_map(|(_, owner)| *owner).collect();
    for ((port, owner), sockets) in ports {
        let mut instance = match owner {
            Some(at) => instances[at].clone(),
            None => Instance { name: format!("port {port}"), ..Instance::default() },
        };
        let listens = format!("listens on {}", listed(&sockets));
        instance.evidence.push(LISTENING_SOCKET.seen(listens));
        instances.push(Instance { sockets, ..instance });
    }
    let mut positions = 0..;
    instances.retain(|_| positions.next().is_some_and(|at| !with_ports.contains(&at)));
}

pub fn listed(sockets: &[SocketAddr]) -> String {
    sockets.iter().map(SocketAddr::to_string).collect::<Vec<_>>().join(" and ")
}

/// Where to reach one port's sockets: by loopback if they allow it, and then by IPv4.
pub fn endpoint(sockets: &[SocketAddr], has_ipv6: bool) -> Option<Endpoint> {
    let reachable = sockets.iter().map(|socket| {
        let ip = match socket.ip().to_canonical() {
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) if has_ipv6 => Ipv6Addr::LOCALHOST.into(),
            ip if ip.is_unspecified() => Ipv4Addr::LOCALHOST.into(),
            ip => ip,
        };
        SocketAddr::new(ip, socket.port())
    });
    let best = reachable.min_by_key(|socket| (!socket.ip().is_loopback(), *socket))?;
    Some(Endpoint { url: format!("http://{best}/"), ..Endpoint::default() })
}

/// Many containers have no `::1`, though a server in them can still listen on `::`.
pub fn has_ipv6_loopback() -> bool {
    UdpSocket::bind((Ipv6Addr::LOCALHOST, 0)).is_ok()
}

/// Reads a row of Linux's table, where an address is 32-bit words in the machine's byte order.
fn listening_address(row: &str) -> Option<SocketAddr> {
    const LISTEN: &str = "0A";
    let mut fields = row.split_whitespace();
    let (ip, port) = fields.nth(1)?.split_once(':')?;
    fields.nth(1).filter(|state| *state == LISTEN)?;
    let word = |at| u32::from_str_radix(ip.get(at..at + 8)?, 16).ok().map(u32::to_ne_bytes);
    let bytes = (0..ip.len()).step_by(8).map(word).collect::<Option<Vec<_>>>()?.concat();
    let ip = match <[u8; 4]>::try_from(bytes.as_slice()) {
        Ok(v4) => IpAddr::from(v4),
        Err(_) => IpAddr::from(<[u8; 16]>::try_from(bytes).ok()?),
    };
    Some(SocketAddr::new(ip, u16::from_str_radix(port, 16).ok()?))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn addresses(text: &str) -> Vec<SocketAddr> {
        text.split(' ').map(|address| address.parse().unwrap()).collect()
    }

    #[test]
    fn each_port_is_one_instance_with_or_without_its_process() {
        let owner = Instance { name: "a".into(), pids: vec![7, 8], ..Instance::default() };
        let mut instances = vec![owner];
        let sockets = addresses("0.0.0.0:1 [::]:1 127.0.0.1:2 127.0.0.1:3");
        let pids = [Some(7), Some(8), Some(7), None];
        attach(&mut instances, &sockets.into_iter().zip(pids).collect());
        let seen: Vec<_> = instances.iter().map(|s| (&*s.name, s.sockets.len())).collect();
        assert_eq!(seen, [("a", 2), ("a", 1), ("port 3", 1)]);
    }

    #[test]
    fn loopback_is_preferred() {
        for (sockets, has_ipv6, url) in [
            ("[::]:1 0.0.0.0:1", true, "http://127.0.0.1:1/"),
            ("[::]:1", true, "http://[::1]:1/"),
            ("[::]:1", false, "http://127.0.0.1:1/"),
            ("192.0.2.1:1 [::1]:1", true, "http://[::1]:1/"),
            ("[::ffff:192.0.2.1]:1", true, "http://192.0.2.1:1/"),
        ] {
            assert_eq!(endpoint(&addresses(sockets), has_ipv6).unwrap().url, url);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { ..Default::default() })]

        #[test]
        fn a_row_gives_back_its_address(ip: IpAddr, port: u16, noise in "\\PC{0,20}") {
            let bytes = match ip {
                IpAddr::V4(ip) => ip.octets().to_vec(),
                IpAddr::V6(ip) => ip.octets().to_vec(),
            };
            let word = |four: &[u8]| format!("{:08X}", u32::from_ne_bytes(four.try_into().unwrap()));
            let hex: String = bytes.chunks(4).map(word).collect();
            let row = |ip: &str, state| listening_address(&format!(" 0: {ip}:{port:04X} 0:0 {state}"));
            prop_assert_eq!(row(&hex, "0A"), Some(SocketAddr::new(ip, port)));
            prop_assert_eq!(row(&hex, "01"), None);
            row(&noise, "0A");
        }
    }
}
