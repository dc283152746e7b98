(* The algorithms of the theories, run on a sample. This file only reads the  *)
(* arguments and lists the results. The .cry files beside it do the same, and *)
(* answers of one name are compared.                                          *)
(*                                                                            *)
(*         sample name == the elements of an argument, as in samples.py       *)
(*           in_fields == for each field, from a sample to its named answers  *)
(*                                                                            *)
(* Matrices are listed by columns, and forms interleaved as in a key.         *)
From Coq Require Import NArith String ExtrOcamlBasic ExtrOcamlNativeString.
From Oilproof Require Import prelude table schur eliminate fields quadratic derive.
From Oilproof Require Import instances solver system.
From Oilproof Require uov rainbow seeded compute formulas.

Inductive word := Element of nat | Flag of bool.

Local Open Scope string_scope.
Local Open Scope seq_scope.
Local Open Scope ring_scope.

Section Answers.
Variables (F : fieldType) (decode : nat -> F) (encode : F -> nat) (sample : string -> seq nat).
Local Notation v := 6%N.
Local Notation o := 4%N.
Local Notation o2 := 2%N.

Definition read name : nat -> F := nth 0 (map decode (sample name)).
Definition read_grid r name : grid F := let x := read name in fun i j => x (j * r + i)%N.
Definition read_mx {r c} name := mx r c (read_grid r name).
(* The same forms, each computed only once. *)
Definition stored e r c (Q : forms F e r c) : forms F e r c :=
  (nth 0 (map Q (enum 'I_e))) \o val.
Definition read_forms {e r c} name : forms F e r c :=
  let x := read name in stored (fun k => mx r c (fun i j => x ((i * c + j) * e + k)%N)).
Definition read_upper {e n} name : forms F e n n := stored (@upper F n \o read_forms name).

Definition show (a : F) := Element (encode a).
Definition show_grid r c (f : grid F) := [seq show (f i j) | j <- iota 0 c, i <- iota 0 r].
Definition show_mx r c (A : 'M[F]_(r, c)) := show_grid r c (cell A).
Definition show_forms e r c (Q : forms F e r c) :=
  let each := map Q (enum 'I_e) in
  flatten [seq [seq show (cell A i j) | A <- each] | i <- iota 0 r, j <- iota 0 c].
Definition show_result r c (x : bool * grid F) := rcons (show_grid r c x.2) (Flag x.1).
Definition show_try n (x : bool * 'cV[F]_n) := rcons (show_mx x.2) (Flag x.1).
Definition show_system m n (x : 'cV[F]_m * 'M[F]_(m, n)) := show_mx x.1 ++ show_mx x.2.
Definition show_factors n (f : factors F) :=
  match f with
  | Inverse X => show_grid n n X
  | Blocks q => flatten (map (show_grid n./2 n./2) [:: Ai q; C q; G q; Zi q])
  end.

Definition systems : seq (string * seq word) :=
  let y := read_grid 8 "y" in
  let L6 := read_grid 6 "L6" in let L8 := read_grid 8 "L8" in
  let each f := flatten [:: f 0 0 4 (read_grid 4 "L4"); f 0 3 6 L6; f 1 0 6 L6; f 2 0 8 L8]%N in
  let: (mask, inverse, found) := search 8 1 5 (L8^~ 1%N) in
  [:: ("search",
       mkseq (fun k => show (mask k)%:R) 8 ++ [:: show inverse; Flag found]);
      ("select", mkseq (show \o select 8 inverse mask L8) 8);
      ("step", let r := step 8 5 8 0 1 L8 in show_result 8 8 (r.1, entry r.2));
      ("eliminate",
       let r := eliminate 6 3 8 (beside 6 L6 (read_grid 6 "y")) in
       show_result 6 2 (r.1, shift 0 6 r.2));
      ("solve", each (fun d l n L => show_result n 1 (solve d l n L y)));
      ("invert", each (fun d l n L => show_result n n (invert d l n L)));
      ("factor", each (fun d l n L =>
         let f := factor d l n L in rcons (show_factors n f.2) (Flag f.1)));
      ("apply", each (fun d l n L =>
         let f := factor d l n L in show_result n 1 (f.1, apply n f.2 y)));
      ("or_else", each (fun d l n L =>
         show_result n 1 (or_else (solve d l n L y) (solve 0 0 n L y))))].

Definition block_formulas : seq (string * seq word) :=
  let R : 'M[F]_(3 + 3) := read_mx "L6" in
  let: (A, B, C, D) := (ulsubmx R, ursubmx R, dlsubmx R, drsubmx R) in
  let show_all (found : option (seq 'M_(3 + 3))) :=
    if found is Some Xs then rcons (flatten (map (@show_mx _ _) Xs)) (Flag true)
    else [:: Flag false] in
  [:: ("ldu", show_all (omap (fun x => let: (L, M, U) := sval x in [:: L; M; U])
                             (formulas.ldu A B C D)));
      ("inverse_about_a", show_all (omap (fun x => [:: sval x]) (formulas.about_a A B C D)));
      ("inverse_about_d", show_all (omap (fun x => [:: sval x]) (formulas.about_d A B C D)))].

Section Key.
Variables (u : 'cV[F]_v) (T1 : 'M[F]_(v, o)) (Q1 : uov.central F v o).

Definition quadratic_maps : seq (string * seq word) :=
  let G9 := read_upper "G9" in
  let P (k : 'I_o) := Form2 (uov.F1 Q1 k) (uov.F2 Q1 k) (G9 k) in
  [:: ("product", show_grid v o (product v v o (read_grid v "T") (cell T1)));
      ("shear", show_mx (shear T1));
      ("upper", show_forms (uov.F1 Q1));
      ("contract", show_mx (contract (uov.F2 Q1) u));
      ("public_map", show_mx (public_map (stored (fun k => join (P k))) (read_mx "y")));
      ("compose", show_forms (compose (uov.central_map Q1) (read_mx "T" : 'M_(v + o))));
      ("mix", show_forms (mix (read_mx "T" : 'M_o) (uov.F1 Q1)));
      ("derive", show_forms (fun k => join (derive T1 (P k))));
      ("expand_rotations", show_forms (@expand_rotations _ o 5 (read_mx "T")))].

Definition one_layer : seq (string * seq word) :=
  let t : 'cV_o := read_mx "y" in
  let each f := flatten (map f [:: Solver 0 0; Solver 0 2; Solver 1 0; Solver 2 0]) in
  let system := uov.substitute Q1 u in
  [:: ("public_key", show_forms (uov.public_key T1 Q1));
      ("expand_secret", show_forms (uov.F2 (uov.expand_secret T1 Q1)));
      ("expand_public", show_forms (uov.expand_public T1 Q1));
      ("substitute", show_system system);
      ("substitute_public", show_system (uov.substitute_public T1 Q1 u));
      ("final_map", show_mx (uov.final_map T1 (col_mx u t)));
      ("complete", each (fun s => show_try (uov.complete s T1 u system t)));
      ("offline", each (fun s =>
         let: (ok, (vinegar, c, f)) := uov.offline s Q1 u in
         show_mx vinegar ++ show_mx c ++ show_try (ok, apply_mx f t)));
      ("online", each (fun s =>
         let: (ok, token) := uov.offline s Q1 u in show_try (ok, uov.online T1 token t)))].

Definition two_layers : seq (string * seq word) :=
  let t : 'cV_(o + o2) := read_mx "y" in
  let K := @rainbow.Maps F v o o2 (read_mx "S1") T1 (read_mx "T4") (read_mx "T3") in
  let Q := @rainbow.Central F v o o2 Q1 (read_upper "G1") (read_forms "G2") (read_forms "G3")
                            (read_upper "G5") (read_forms "G6") in
  let equation k := rainbow.equation Q (rshift o k) in
  let each f := flatten (map f [:: Solver 0 0; Solver 0 1; Solver 1 0]) in
  let system := rainbow.substitute Q u in
  let P := stored (seeded.seeded_public K Q) in
  let show_second S := show_system (rainbow.c2 S, row_mx (rainbow.M S) (rainbow.L2 S)) in
  let show_tries (r : bool * (bool * 'cV_(v + o + o2))) :=
    rcons (show_try (r.1, r.2.2)) (Flag r.2.1) in
  [:: ("secret_maps", show_mx (rainbow.secret_S K) ++ show_mx (rainbow.secret_T K));
      ("central_map", show_forms (rainbow.central_map Q));
      ("derive_layers", show_forms (fun k =>
         let: Form3 front q3 q6 _ := equation k in
         join_layers (derive_layers T1 (rainbow.T4 K) (rainbow.T3 K)
                                    (Form3 front q3 q6 (read_upper "G9" k)))));
      ("public_key_layers", show_forms (rainbow.public_key K Q));
      ("seeded", show_forms P ++ show_forms (rainbow.central_map (seeded.seeded_secret K Q)));
      ("free", show_forms (rainbow.central_map (seeded.free P)));
      ("substitute_layers", show_system system.1 ++ show_second system.2);
      ("second", show_system (rainbow.second Q system.2 (usubmx t)));
      ("final_map_layers", show_mx (rainbow.final_map K u (usubmx t) (dsubmx t)));
      ("complete_layers", each (fun s => show_tries (rainbow.complete s K Q u system t)));
      ("offline_layers", each (fun s =>
         let: (ok, (vinegar, c, f, rest)) := rainbow.offline s Q u in
         show_mx vinegar ++ show_mx c ++ show_second rest ++
         show_try (ok, apply_mx f (usubmx t))));
      ("online_layers", each (fun s =>
         let: (ok, token) := rainbow.offline s Q u in
         show_tries (ok, rainbow.online s K Q token t)))].

End Key.

Definition with_key (f : _ -> _ -> _ -> seq (string * seq word)) :=
  f (read_mx "u" : 'cV_v) (read_mx "T1" : 'M_(v, o))
    (@uov.Central F v o (read_upper "F1") (read_forms "F2")).

Definition maps_alone := with_key quadratic_maps.
Definition answers :=
  systems ++ block_formulas ++ maps_alone ++ with_key one_layer ++ with_key two_layers.

End Answers.

Definition binary p :=
  answers (fun k => of_number p (N.of_nat k) : field p) (fun a => N.to_nat (val a)).

Definition in_fields :=
  [:: ("gf16", binary gf16); ("gf256", binary gf256);
      ("gf16-tower", binary gf16_tower); ("gf256-tower", binary gf256_tower);
      ("gf31", @maps_alone compute.gf31 inZp val)].

(* OCaml would refuse the types of these two, and has a String of its own.    *)
Extraction Inline predT pred_of_argType.
Extraction Blacklist String.
Separate Extraction in_fields.
