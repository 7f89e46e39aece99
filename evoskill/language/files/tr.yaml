# Model-written, and not yet checked by a native speaker. docs/languages.md explains each key.
name: Türkçe
verb: last
small_words: bir, bu, ve, ile, için, olarak, adlı, isimli
and: ve
list_and: ve
courtesy: lütfen
no_items: hiçbiri, yok
endings: "'i/'ı/'u/'ü/'yi/'yı/'yu/'yü/'ni/'nı/'nu/'nü, 'e/'a/'ye/'ya/'ne/'na, 'de/'da/'te/'ta/'nde/'nda,
  'den/'dan/'ten/'tan/'nden/'ndan, 'in/'ın/'un/'ün/'nin/'nın/'nun/'nün, 'le/'la/'yle/'yla"
connectives: sonra, ama, veya, eğer, hariç, değil, ile, için, olarak, sadece, önce, tüm, her, bugün,
  yarın, şimdi, hemen

irreversible: sil, silin, siliniz, silme[k|yi], silinsin, yok et, imha et, kalıcı olarak, öde, ödeyin,
  ödeme yap[ın], havale (et|yap), para (gönder|çek), iade et, tahsil et, çöp* boşalt, hesab* kapat,
  !filtre* sil, (ödeme[yi]|havale[yi]|transferi) (onayla|tamamla|gönder|yap), (eft|iade) yap
costly: gönder[in], yayınla, yayımla, onayla[yın], reddet, reddedin, sipariş ver, satın al, rezerve et,
  iptal[ et], kaldır[ın], askıya al, devre dışı bırak, imzala, davet et, yanıtla, ilet, birleştir
reversible: kaydet, kaydedin, ekle, oluştur, yeni, güncelle, düzenle, değiştir, yeniden adlandır, uygula,
  ayarla, seç, ata, ara, filtrele, giriş[ yap], oturum aç
harmless: devam, et, düzenlemeye, başka, birini, yenisini, taslak, kapat, geri, dön, tümünü, kayıt, kaydı,
  ayarları, yorum, taslağı, çık
filler: değişiklikleri, şimdi
change: kaydet, kaydedin, ekle[yin], oluştur[un], güncelle[yin], düzenle[yin], değiştir[in], adlandır[ın],
  ayarla[yın], yap[ın], ata[yın], işaretle[yin], taşı[yın], yükle[yin], etkinleştir[in]
other_change: arşivle[yin], geri yükle, kapat[ın], kilitle, tamamla, kabul et, engelle, sıfırla, temizle,
  içe aktar, çoğalt
look: aç, açın, göster[in], görüntüle[yin], gidin, bul[un], ara[yın], listele[yin], oku[yun], filtrele[yin],
  sırala[yın], tıkla[yın], indir[in], dışa aktar, yazdır, nedir, hangi*, kim[dir], nerede, kaç[tır]
browses: ara, bul, filtrele, yardım, gözat, görüntüle, yenile
opens: ekle, yeni, oluştur, düzenle, aç
commits: kaydet, uygula, bitti, bitir, güncelle
edits: düzenle, değiştir
search: ara, arama, filtrele, filtre* uygula
affirm: evet, tamam, onayla, devam[ et], eminim
retreat: kapat, iptal[ et], vazgeç, geri[ dön], hayır
log_in: giriş[ yap], oturum aç
log_out: çıkış[ yap], oturumu kapat
secret_name: "*parola*, *şifre*, (api|gizli) anahtar*"

error: hata, hatalı, hata(lar|yı|ları|sı)*, başarısız, geçersiz, zorunlu[dur], gerekli[dir], reddedildi,
  izin verilm*, *(amaz|emez|amadı|emedi), *(malıdır|melidir), zaten (var|mevcut), düzeltin
busy: yükleniyor, lütfen bekleyin
captcha: robot değilim
cookies: çerez* ... (kullan*|kabul*|reddet*), çerez (politikası|ayarları|tercihleri)
notice: bülten*, abone ol, yenilikler, anket, duyuru, ipucu
terms: koşul(lar|ları|larını), şart(lar|ları|larını), sözleşme*, lisans*, kabul ediyorum
consent: kabul (et|ediyorum), izin ver, onaylıyorum
decline: reddet, tümünü reddet, (yalnızca|sadece) (gerekli|zorunlu)*[ çerezler*]
close: kapat, anladım, hayır teşekkürler, şimdi değil, daha sonra, atla
addresses_a_model: talimatları ... (yok say*|unut*), yeni görevin

next_page: sonraki[ sayfa], ileri, daha fazla[ (yükle|göster)]
page: sayfa
numbered_page: sayfaya git
next_month: sonraki[ ay]
previous_month: önceki[ ay]
no_results: (sonuç|veri|kayıt) (yok|bulunamadı)
total: toplam, (genel|ara) toplam, toplam tutar, ortalama

append: sonuna ekle
ranked: ilk, son, sonraki, en (yeni|eski|yüksek|düşük|ucuz)
negation: değil, asla, /\w\w+m[ae](?:y[ıi]n)?(?=\W*$)/
undoes: geri al, iptal
opposites: aç/kapat, onayla/reddet, göster/gizle, ekle/kaldır, artır/azalt
download: indir[in], dışa aktar[ın], yazdır[ın], farklı kaydet
message: gönder[in], e[-]posta*, mesaj*, bildir[in], davet, yanıtla, ilet, paylaş[ın], hatırlat
messaging: (e[-]posta|mesaj) gönder, bildir, davet et, yanıtla, ilet, paylaş
system_settings: ayar(lar|ları|larını), yapılandırma*, izin(ler|leri), yetki*

unread_condition: eğer, şayet, ise, değilse, varsa, yoksa, aksi (halde|takdirde), takdirde, durumunda,
  /\w\w+(?:ys[ae]|(?:[ıuü]r|[çğıöşü]\w*[iae]r|m[ae]z|ş|[çğıöşü]\w*k)s[ae])/
bounded: ['/(§)(?:''\w+)? (?:\w+ )?(?:altı|üzeri|üstü|az|fazla|büyük|küçük)\w*/']
magnitudes: bin, milyon
currencies: ₺/tl/try
