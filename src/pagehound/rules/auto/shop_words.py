"""The words of shop pages, in the languages most used on the web. They are matched against lower case."""

import re


def _any_of(phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrase.strip() for phrase in phrases.split(";")))


BUY = _any_of(
    r"""add to (?:my |shopping )?(?:cart|bag|basket|trolley|order); buy (?:it )?now; ^buy$; order now;
    in den (?:warenkorb|einkaufswagen); kaufen$; ajouter au panier; ^acheter; j'achète;
    (?:añadir|agregar) (?:al|a la) (?:carr|cesta|bolsa); ^comprar; aggiungi al carrello; ^acquista;
    ^compra\b; adicionar (?:ao|à) (?:carrinho|cesto|sacola); in (?:mijn |de )?winkel(?:wagen|mand);
    ^bestel; do koszyka; ^kup(?:uję| teraz)?$; do košík; ^koupit; ^kúpiť; v košarico; u košaricu;
    kosárba; în coș; in cos\b; sepete ekle; i (?:varu|kund)korg; ^köp; i (?:handle|indkøbs)?kurv; ^kjøp;
    ^køb; ostoskoriin; ostukorvi; į krepšelį; grozam; в корзину; ^купит[ьи]; до кошика; в кошик; ^купи$;
    στο καλάθι; (?:הוסף|הוספה) ל(?:סל|עגלה); (?:أضف|اضف|إضافة) (?:إلى|الى|لل); به سبد;
    カートに(?:入れる|追加); かごに(?:入れる|追加); 加入购物车; 購物車$; 立即[购購][买買]; 直接購買;
    장바구니 담기; 구매하기; 바로 ?구매; vào giỏ; mua ngay; ke keranjang; ^beli\b; ใส่ตะกร้า"""
)
SOLD_OUT = _any_of(
    r"""out of stock; sold out; not in stock; (?:currently|temporarily|is) (?:unavailable|not available);
    no longer available; ^unavailable; ^not available$; (?:notify|email) me when; ausverkauft;
    vergriffen; nicht (?:mehr )?(?:verfügbar|lieferbar|auf lager|vorrätig); rupture de stock; épuisé;
    indisponible; plus disponible; agotad[oa]; (?:sin|fuera de) (?:stock|existencias);
    no (?:está )?disponible; esaurit[oa]; non (?:è )?(?:più )?disponibile; esgotad[oa]; indisponível;
    (?:sem|fora de) (?:stock|estoque); uitverkocht; niet (?:meer )?(?:op voorraad|leverbaar); niedostępn;
    wyprzedan; brak w magazynie; v[yi]pr[eo]d[aá]n; není skladem; nie je (?:skladom|na sklade);
    nedostupn; ni na zalogi; elfogyott; nincs (?:készleten|raktáron); stoc epuizat; indisponibil;
    tükendi; stokta yok; slut i lager; slutsåld; (?:ej|inte) i lager; ikke på lager; u[dt]solgt;
    loppuunmyyty; ei varastossa; (?:нет|не) в наличии; немає в наявності; распродан; изчерпан;
    εξαντλήθηκε; μη διαθέσιμο; אזל; (?:אינו|לא|חסר) במלאי; غير متوفر; نفدت; ناموجود; 在庫切れ; 在庫なし;
    売り切れ; 品切れ; 完売; 缺[货貨]; 售[完罄]; 无货; 품절; hết hàng; stok habis; สินค้าหมด"""
)
IN_STOCK = _any_of(
    r"""(?<!back )\bin stock; ^available(?: now| online)?\W*$; auf lager;
    (?:sofort |^)(?:lieferbar|verfügbar); vorrätig; \ben stock;
    ^disponib(?:le|ile)\b(?! (?:su|sur|presso|dal|chez|desde|depuis)\b);
    disponibilità immediata; em (?:stock|estoque); op voorraad; ^dostępny; w magazynie; sklad[eo]m;
    na sklade; na zalogi; raktáron; készleten; [îi]n stoc\b; stokta; \bi lager; på lager; varastossa;
    в наличии; в наявності; ^διαθέσιμο; במלאי; ^متوفر; 在庫あり; [有现現][货貨]; còn hàng"""
)
PRE_ORDER = _any_of(r"^pre-? ?order; vorbestell; précommande; ^preordina; ^preventa; предзаказ; 予約受付")
OTHER_PRODUCTS = _any_of(
    r"""related; similar; also (?:like|bought|viewed); recently viewed; bought together; ähnliche; kauften auch;
    similaires; aimerez aussi; relacionados; correlati; gerelateerde; podobn[eé]; похожие; 関連商品; 相[关關]商品"""
)

OLD_LABEL = _any_of(
    r"""\b(?:was|rrp|msrp|uvp|statt|avant|antes|prima|before|originally|pvp?r|mrp|m\.r\.p)\b;
    (?:list|regular|original|retail|old|previous) price; compare at; ancien prix;
    prix (?:conseillé|barré); listino; consigliato; adviesprijs; старая цена; 原[價价]; 定[價价価];
    市[價价]; 建議售價; 정가"""
)
OTHER_LABEL = _any_of(
    r"""
    \b(?:save|savings?|over|above|spend|shipping|delivery|postage|fee|deposit|coupon|voucher|subtotal)\b;
    \b(?:warranty|protection|ex|excl|excluding|without|members?|versand|ht|netto|ohne|bez|brez|без|payments|approx|approximately)\b;
    spar(?:en|st); versandkosten; livraison; économi; env[ií]o; ahorr; spedizion; risparmi; frete;
    verzend; dostaw; doprav; доставк; эконом; [運运][費费]; 免運; 送料; 税[抜別]; 消費税; 배송; 省; 滿;
    满; \d ?x(?: de)?$; cuotas; \+$"""
)
PRICE_LABEL = _any_of(
    r"""
    (?:price|preis|prix|precio|prezzo|preço|prijs|pris|cena|hinta|fiyatı?|цена|ціна|قیمت|السعر|giá|harga|價|价|価格|판매가)\W*$"""
)
OTHER_UNIT = re.compile(
    r"\W{0,2}(?:(?:/|per |pro |par |por |al |a |в )\s?(?:\d+ ?)?"
    r"(?:mo|mes|mies|mån|maand|мес|月|week|wk|kg|g\b|l\b|lit|ml|oz|lb|count)"
    r"|off\b|ht\b|ex(?:cl|c)?\b|netto|bez |shipping|delivery|postage|versand|de descuento|rabatt|monatl|mtl"
    r"|\+ ?(?:vat|iva|tva|税)|zzgl\. (?:\d+ ?% )?mwst|税[抜別])"
)

PRICE_NAMES = re.compile(r"pric|preis|prix|precio|prezz|\bpre[cç]o|prijs|\bpris\b|\bcena\b|fiyat|\bcost\b|\bprc\b")
CURRENT_NAMES = re.compile(
    r"\b(?:current|final|sales?|sell|selling|special|now|new|actual|our|main|deal|offer|promo|discounted|reduced"
    r"|ourprice|saleprice)\b"
)
OLD_NAMES = re.compile(
    r"\b(?:old|was|strike\w*|crossed|through|rrp|msrp|mrp|uvp|compare|previous|prev|before|original|barre|former"
    r"|(?:list|retail|market) ?price|price list|oldprice|wasprice)\b"
)
OTHER_NAMES = re.compile(
    r"\b(?:ship\w*|deliver\w*|sav(?:e|ing|ings)|instal+ments?|monthly|month|credit|financ\w*|leasing|warranty"
    r"|insurance|per unit|unit price|price unit|excl\w*|bonus|points|coupon|fee"
    r"|filter|facet|subtotal|\w+shipping|converted)\b"
    r"|\bprice tax\b(?! incl| weee)"  # Magento ends each price's classes with `tax weee`
)
BUY_NAMES = re.compile(
    r"\badd ?(?:to ?)?(?:cart|bag|basket)\b|\bbuy (?:now|button|btn)\b|\b(?:btn|button) (?:buy|cart)\b"
)
VARIANT_NAMES = re.compile(r"\b(?:swatch|variant|variation|option|store|sizes|size (?:select|list|item|pick|opt))")
