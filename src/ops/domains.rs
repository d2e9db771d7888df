//! Matching a host against a domain or a brand.

/// The public suffixes that each brand uses. With any other suffix, anyone may own the domain.
const BRANDS: [(&str, &str); 2] = [
    ("amazon", "com ae ca cn co.jp co.uk co.za com.au com.be com.br com.mx com.tr de eg es fr ie in it nl pl sa se sg"),
    (
        "google",
        "com ad ae al am as at az ba be bf bg bi bj bs bt by ca cat cd cf cg ch ci cl cm cn cv cz de dj dk dm dz ee es \
         fi fm fr ga ge gg gl gm gr gy hn hr ht hu ie im iq is it je jo kg ki kz la li lk lt lu lv md me mg mk ml mn mu \
         mv mw ne nl no nr nu pl pn ps pt ro rs ru rw sc se sh si sk sm sn so sr st td tg tl tm tn to tt vu ws co.ao \
         co.bw co.ck co.cr co.id co.il co.in co.jp co.ke co.kr co.ls co.ma co.mz co.nz co.th co.tz co.ug co.uk co.uz \
         co.ve co.vi co.za co.zm co.zw com.af com.ag com.ar com.au com.bd com.bh com.bn com.bo com.br com.bz com.co \
         com.cu com.cy com.do com.ec com.eg com.et com.fj com.gh com.gi com.gt com.hk com.jm com.kh com.kw com.lb \
         com.ly com.mm com.mt com.mx com.my com.na com.ng com.ni com.np com.om com.pa com.pe com.pg com.ph com.pk \
         com.pr com.py com.qa com.sa com.sb com.sg com.sl com.sv com.tj com.tr com.tw com.ua com.uy com.vc com.vn",
    ),
];

/// Whether the lowercase `host` is `domain` or a subdomain of it. A `domain` with a trailing dot is one of [`BRANDS`].
#[inline]
pub(super) fn is_within_domain(host: &[u8], domain: &str) -> bool {
    let Some(brand) = domain.strip_suffix('.') else {
        return host
            .strip_suffix(domain.as_bytes())
            .is_some_and(|subdomain| subdomain.is_empty() || subdomain.ends_with(b"."));
    };
    let dots = host.iter().enumerate().rev().filter(|(_, byte)| **byte == b'.');
    dots.take(2).any(|(dot, _)| is_within_domain(&host[..dot], brand) && is_brand_suffix(brand, &host[dot + 1..]))
}

fn is_brand_suffix(brand: &str, suffix: &[u8]) -> bool {
    BRANDS.iter().any(|(name, suffixes)| *name == brand && suffixes.split(' ').any(|known| known.as_bytes() == suffix))
}
