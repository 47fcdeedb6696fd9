"""The commonest function words of each language, by which it is recognised. Named as Snowball names them."""

_LISTS = {
    "english": """a about after all also am an and any are as at be because been before being between both but by can
        could did do does doing during each for from had has have having he her here hers him his how i if in into is it
        its me my of on or our ours she should so some such than that the their theirs them then there these they this
        those through to too us very was we were what when where which while who whom whose why will with would you
        your yours s t d ll m re ve""",
    "german": """aber als am an auch auf aus bei bis das dass dem den der des die durch ein eine einem einen einer
        eines er es für gibt haben hat hatte ich ihr im in ist kann man mein meine mit nach oder sein sich sie sind um
        und viele vom von wann war waren warum was welche welchem welchen welcher welches wer werden wie wir wird wo
        wurde wurden zu zum zur über""",
    "french": """a à au aux avec c ce ces cette combien comment d dans de des du elle en est et été était il ils j je l
        la le les leur ma mais mon nous ont ou où par pour pourquoi qu quand que quel quelle quelles quels qui s sa se
        ses son sont sur un une vous""",
    "spanish": """a al como con cuál cuáles cuándo cuántas cuántos cuando cómo de del dónde el en entre era es esta este
        está fue fueron ha hay la las le lo los mi para pero por que quién qué se son su sus también un una y""",
    "portuguese": """a ao aos as com como da das de do dos e em era eu foi foram mas meu minha na nas no nos o onde os
        ou para pela pelo por quais qual quando quantos que quem se seu sua são também um uma à é""",
    "italian": """a al alla anche che chi come con cosa da dal dei del dell della delle di dove e era gli ha hanno i il
        in l la le lo ma mio nel nella per perché qual quale quali quando quanti si sono stato su un una è""",
    "dutch": """aan als bij dat de deze die dit door een en er heeft het hij hoe hoeveel ik in is maar met mijn naar of
        om ook op te tot uit van voor waar waarom wanneer was wat welke werd wie wordt zijn""",
    "swedish": """att av de den det en ett från för han har hur i jag med men när och om på sig som till vad var varför
        vem vilka vilken vilket är""",
    "danish": "af at blev de den der det efter en er et for fra har hvad hvem hvilke hvor i jeg med og på sig som til",
    "norwegian": "at av ble de den det en er et etter for fra har hva hvem hvilke hvor i jeg med og på seg som til å",
    "finnish": """että he hän ja joka jos kanssa kuin kuinka kuka kun mikä milloin minä missä miten mitä mukaan mutta
        myös oli olivat on ovat se sekä sen tai tämä""",
    "romanian": """a acest această al ale au ca care ce cel cine cu cum când câte câți că dar de din era este fost la
        lui o pe pentru prin sau se sunt să un unde unei unui în şi și""",
    "hungarian": "a az azt csak de egy ez hogy hogyan hol hány is ki meg melyik mi mikor mint miért vagy van volt és",
    "turkish": """ama bir bu da daha de en gibi hangi hangisi ile ise için kadar kaç kim kimdir mi mı nasıl ne neden
        nedir nerede olan olarak sonra tarafından ve veya çok""",
    "polish": "co czy dla do gdzie i ile jak jaka jaki jakie jest kiedy kto który na od oraz po przez się są to w z że",
    "czech": "a byl byla co do jak jako jaký je jsou k kde kdo kdy kolik která které který na o pro s se to v ve z že",
    "catalan": "a al amb com de del dels el els en i la les on per però quan que qui quin quina què un una va van és",
    "indonesian": """adalah akan apa atau bagaimana berapa dalam dan dari dengan di ini itu juga kapan ke mana oleh pada
        saya sebagai siapa untuk yang""",
    "lithuanian": "apie ar bet buvo ir iš kad kada kaip kas kiek koks kur kuris nuo su tai yra į",
    "estonian": "aga et ja ka kes kui kuidas kus millal mis ning oli oma on see või",
    "vietnamese": """ai bao bị cho các có của gì khi là một nhiêu như những nào này trong tại tôi từ và vào về với đâu
        đã đó được để đến ở""",
    "russian": """а был была были было в во где для до его ее же за и из или их к как какая какие каким какое какой
        когда который кто ли мой на о он она они от по почему при с сколько также у чем что это я""",
    "ukrainian": "або був була було в від де для до з за коли на про скільки та у хто це що як яка який які є і її",
    "serbian": "да за и из је када како као ко који колико на од са се су у шта",
    "greek": """ήταν από για είναι η και με μια ο οι ποια ποιες ποιο ποιοι ποιος που πού πόσα πόσες πόσοι πότε πώς σε
        στα στη στην στο στον τα τη την της τι τις το τον του τους των ένα""",
    "arabic": "أن أو أي أين إلى التي الذي على عن في كان كانت كم كيف لماذا ما ماذا متى مع من هذا هذه هل هو هي و",
    "persian": "آن از است این با برای به در را شد که و چه چیست کجا یک",
    "hindi": "इस एक और कब कहाँ का कितने किया किस की के को कौन क्या गया था थी थे ने पर में यह लिए से है हैं",
    "nepali": "अनि कसरी कहाँ को छ छन् थियो पनि भने मा यो र लागि हो",
    "hebrew": "או איך איפה את גם הוא היא היה זה כי כמה מה מי מתי עם על של",
}
STOP_WORDS = {language: frozenset(words.split()) for language, words in _LISTS.items()}
