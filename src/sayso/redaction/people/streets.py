"""The words that streets are named with, as alternatives for a regular expression."""


def _any(words: str) -> str:
    return f"(?:{'|'.join(sorted(words.split(), key=len, reverse=True))})"


# After the name, as in "12 Elm Street". These mean little else.
ENGLISH = _any("""
    street st avenue ave road rd boulevard blvd lane ln crescent cres terrace parkway pkwy highway
    hwy mews expressway freeway turnpike
""")
# These are everyday words too.
ENGLISH_AT_TIMES = _any("""
    drive dr court ct place pl way close circle cir square sq plaza trail trl alley row gardens
    grove loop pike ter parade walk quay wharf esplanade broadway circuit crossing av
""")
LANDSCAPE = _any("""
    bend bluff branch bridge brook burg bypass camp canyon cape causeway center centre chase cliff
    club common corner course cove creek crest crossroad curve dale dam divide estate extension fall
    ferry field flat ford forest forge fork fort garden gate gateway glen green harbor harbour haven
    height hill hollow inlet island isle junction key knoll lake land landing light loaf lock lodge
    mall manor meadow mill mission motorway mount mountain neck orchard oval overpass park pass
    passage path pine plain point port prairie radial ramp ranch rapid rest ridge rise river route
    run shoal shore skyway spring spur station stravenue stream summit throughway trace track
    trafficway tunnel underpass union vale valley via viaduct view village ville vista wall well
    wood yard
""")
# Before the name, as in "12 rue de la Paix" or "Via Roma 12".
LEADING = _any(r"""
    rue avenue boulevard bd chemin allée impasse quai cours place route via viale vicolo piazza
    piazzale piazzetta corso largo strada calle c/ carrer avenida avda\.? av\. paseo plaza camino
    carretera ctra\. rua rúa trg r\. travessa praça estrada alameda rodovia ul\. ulica al\. aleja
    pl\. os\. str\. jalan jl\. ул\. улица
""")
# Joined to the name, as in "Hauptstraße 12".
ENDING = _any(r"""
    straße strasse str\.? weg gasse platz allee damm ufer chaussee straat laan plein gracht kade
    dreef dijk singel gatan gata gate gade vägen väg vegen veien vei vej vænget stræde stræti braut
    vegur katu kuja tie polku ova ská
""")
# After the name and before the number, as in "Kossuth utca 12".
TRAILING = _any(r"""
    straße strasse str\.? weg gasse platz allee ring gate gata vei vej väg allé plads utca u\. út
    útja tér körút krt\. rakpart rkp\. köz ulica cesta terrasse tee põik mnt sokak caddesi
""")
UNIT = _any("""
    apartment apt suite ste unit flat floor fl room rm building bldg lot box lockbox drawer pmb spc
    department dept
""")
US_STATE = _any("""
    AL AK AZ AR CA CO CT DC DE FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM
    NY NC ND OH OK OR PA PR RI SC SD TN TX UT VT VA WA WV WI WY
""")
DATES = _any("""
    january february march april may june july august september october november december jan feb
    mar apr jun jul aug sep sept oct nov dec monday tuesday wednesday thursday friday
    saturday sunday
""")
PARTICLE = _any("""
    de del della delle dei degli di da das do dos du des la las le les los el van von der den am an
    im upon nad pod na e y
""")
# No street is named with these, which keeps "2 miles down the road" readable.
EVERYDAY = _any("""
    a about across after along am an and any are as at be before between block blocks but by can day
    days down each every feet for from has have he her his hour hours how i if in into is it its km
    lane lanes meters metres mile miles min mins minute minutes month months more my near no not of
    off on onto or other our over per please pm same she so than thank thanks that the their then
    these they this times to up was way we week weeks were what when which will with year years you
    your
""")
